/* Ruby's Math, right to 2 ulp for every argument and the same bits on every target: only IEEE add,
 * multiply, divide, square root and explicit fma are used. Outside a function's domain the result
 * is NaN; the caller raises where Ruby does. */
#ifndef MC_MATH_ELEMENTARY_H
#define MC_MATH_ELEMENTARY_H

/* clang-format off */
#define MC_UNARY_FUNCTIONS(X) \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) \
    X(exp) X(log) X(log2) X(log10) X(cbrt) X(erf) X(erfc) X(gamma)
/* clang-format on */

/* log_base(x, base) is Math.log(x, base); atan2 and pow treat zeros and infinities as Ruby does. */
#define MC_BINARY_FUNCTIONS(X) X(atan2) X(hypot) X(pow) X(log_base)

#define MC_DECLARE_UNARY(name)                                                                                         \
    float mc_##name##_f32(float x);                                                                                    \
    double mc_##name##_f64(double x);
#define MC_DECLARE_BINARY(name)                                                                                        \
    float mc_##name##_f32(float x, float y);                                                                           \
    double mc_##name##_f64(double x, double y);

MC_UNARY_FUNCTIONS(MC_DECLARE_UNARY)
MC_BINARY_FUNCTIONS(MC_DECLARE_BINARY)

/* The same bits without a branch, for angles of at most this size. */
#define MC_MODERATE_ANGLE_F32 0x1p16F
#define MC_MODERATE_ANGLE_F64 0x1p30
float mc_sin_moderate_f32(float x);
float mc_cos_moderate_f32(float x);
double mc_sin_moderate_f64(double x);
double mc_cos_moderate_f64(double x);

#endif
