/* Logarithms and the inverse hyperbolic functions. */
#include "kernels/math/elementary.h"
#include "kernels/math/series.h"

static const wide LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};

static bool has_finite_log(double x) { return x > 0 && x < MC_INFINITY; }
static double log_at_the_ends(double x) { return x == 0 ? -MC_INFINITY : x > 0 ? x : MC_NAN; }

float mc_log_f32(float x) {
    static const float TAIL[] = {-0x1.fffffap-2F, 0x1.555546p-2F,  -0x1.00038ep-2F, 0x1.99a8eap-3F, -0x1.5443a6p-3F,
                                 0x1.222016p-3F,  -0x1.0e10b6p-3F, 0x1.09e472p-3F,  -0x1.417d44p-4F};
    bool subnormal = x < 0x1p-126F;
    uint32_t bits = bits_f32(subnormal ? x * 0x1p23F : x);
    uint32_t exponent_bits = (bits - bits_f32(0x1.6a09e6p-1F)) & 0xFF800000U;
    float f = real_f32(bits - exponent_bits) - 1;
    float exponent = __builtin_fmaf((float)(int32_t)exponent_bits, 0x1p-23F, subnormal ? -23 : 0);
    float result = __builtin_fmaf(exponent, (float)LN_2.hi, __builtin_fmaf(f * MC_POLYNOMIAL(f, TAIL), f, f));
    result = x < __builtin_inff() ? result : x;
    result = x < 0 ? __builtin_nanf("") : result;
    return x == 0 ? -__builtin_inff() : result;
}

/* log(1 + f) = 2 atanh s for s = f / (2 + f). As 2s = f - fs, the leading term is exact. */
double mc_log_f64(double x) {
    static const double TAIL[] = {0x1.5555555555593p-1, 0x1.999999997f9f5p-2, 0x1.249249422a883p-2,
                                  0x1.c71c51d78b845p-3, 0x1.746649bf66bfbp-3, 0x1.39a093ce7fdc3p-3,
                                  0x1.2f1191d8cf35ep-3};
    if (!has_finite_log(x)) return log_at_the_ends(x);
    split parts = split_near_one(x);
    double f = parts.fraction - 1, s = f / (2 + f), square = s * s;
    double shortfall = __builtin_fma(-square, MC_POLYNOMIAL(square, TAIL), f);
    wide head = exact_sum(f, __builtin_fma(-s, shortfall, parts.exponent * LN_2.lo));
    return __builtin_fma(parts.exponent, LN_2.hi, head.hi) + head.lo;
}

double mc_log2_f64(double x) { return has_finite_log(x) ? wide_multiply(wide_log(x), LOG2_E).hi : log_at_the_ends(x); }
double mc_log10_f64(double x) {
    return has_finite_log(x) ? wide_multiply(wide_log(x), LOG10_E).hi : log_at_the_ends(x);
}

/* A quotient of two rounded logarithms can be more than 2 ulp off, and misses exact powers. */
double mc_log_base_f64(double x, double y) {
    if (!has_finite_log(x) || !has_finite_log(y) || x == 1 || y == 1) return mc_log_f64(x) / mc_log_f64(y);
    return wide_divide(wide_log(x), wide_log(y)).hi;
}

static wide log_of_wide(wide x) { return wide_plus(wide_log(x.hi), x.lo / x.hi); }

/* log(x + sqrt(x^2 + offset)) for a finite x. */
static double hyperbolic_angle(double x, double offset) {
    if (x > 0x1p30) return wide_add(wide_log(x), LN_2).hi;
    return log_of_wide(wide_plus(wide_sqrt(wide_plus(exact_product(x, x), offset)), x)).hi;
}

double mc_asinh_f64(double x) {
    if (magnitude(x) < 0x1p-27 || !is_finite(x)) return x;
    return with_sign_of(hyperbolic_angle(magnitude(x), 1), x);
}

double mc_acosh_f64(double x) {
    if (x < 1) return MC_NAN;
    return is_finite(x) ? hyperbolic_angle(x, -1) : x;
}

double mc_atanh_f64(double x) {
    double size = magnitude(x);
    if (size < 0x1p-27) return x;
    if (!(size < 1)) return size == 1 ? x * MC_INFINITY : MC_NAN;
    return with_sign_of(0.5 * log_of_wide(wide_divide(ordered_sum(1, size), ordered_sum(1, -size))).hi, x);
}

float mc_log2_f32(float x) { return (float)(mc_log_f64(x) * LOG2_E.hi); }
float mc_log10_f32(float x) { return (float)(mc_log_f64(x) * LOG10_E.hi); }
float mc_log_base_f32(float x, float y) { return (float)(mc_log_f64(x) / mc_log_f64(y)); }
float mc_asinh_f32(float x) { return (float)mc_asinh_f64(x); }
float mc_acosh_f32(float x) { return (float)mc_acosh_f64(x); }
float mc_atanh_f32(float x) { return (float)mc_atanh_f64(x); }
