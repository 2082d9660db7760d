/* Square roots and quotients for guarded speculation, without the test for unusual operands that a GPU makes before
 * each. They round correctly while every operand is between 2^-60 and 2^60 in size, or 2^-480 and 2^480 for doubles, or
 * a numerator is zero. The code of compiler/codegen/gpu/speculation.c checks that, and otherwise runs the plain loop.
 */
#include "kernels/arch/arch.h"
#include "kernels/math/reals.h"

static uint32_t upper_half(double x) { return (uint32_t)(bits_f64(x) >> 32); }

#if MC_IS_GPU
/* One step of Newton's method on the hardware's estimates, whose residual the fused operation gets exactly. */
float mc_speculative_sqrt_f32(float x) {
    float inverse = approximate_rsqrt(x), root = x * inverse;
    return __builtin_fmaf(__builtin_fmaf(-root, root, x), inverse / 2, root);
}

float mc_speculative_inverse_f32(float y) {
    float estimate = approximate_inverse(y);
    return __builtin_fmaf(estimate, __builtin_fmaf(-y, estimate, 1), estimate);
}

/* A zero keeps its sign by itself only over a positive divisor. */
float mc_speculative_divide_f32(float x, float y, float inverse, bool restores_sign) {
    float guess = x * inverse, quotient = __builtin_fmaf(-__builtin_fmaf(y, guess, -x), inverse, guess);
    return restores_sign ? real_f32(bits_f32(quotient) | (bits_f32(guess) & 0x80000000U)) : quotient;
}

/* The estimate of a double has only an upper half, and first takes a step of cubic convergence. There are too many
 * doubles to try them all, so every operand has the bits that it has in the GPU's own correctly rounded operations.
 * That includes the lower half of the estimate. */
double mc_speculative_sqrt_f64(double x) {
    double estimate = from_halves(upper_half(estimate_rsqrt(x)), upper_half(x) - 0x03500000U);
    double error = __builtin_fma(x, -(estimate * estimate), 1);
    double inverse = __builtin_fma(__builtin_fma(error, 0.375, 0.5), estimate * error, estimate), root = x * inverse;
    double half = from_halves(upper_half(inverse) - (1U << 20), (uint32_t)bits_f64(inverse));
    return __builtin_fma(__builtin_fma(root, -root, x), half, root);
}

double mc_speculative_inverse_f64(double y) {
    double estimate = from_halves(upper_half(estimate_inverse(y)), 1), error = __builtin_fma(-y, estimate, 1);
    double closer = __builtin_fma(estimate, __builtin_fma(error, error, error), estimate);
    return __builtin_fma(closer, __builtin_fma(-y, closer, 1), closer);
}

double mc_speculative_divide_f64(double x, double y, double inverse, bool restores_sign) {
    double guess = x * inverse, quotient = __builtin_fma(-__builtin_fma(y, guess, -x), inverse, guess);
    return restores_sign ? with_sign_of(quotient, guess) : quotient;
}

/* For fast math. */
float mc_approximate_rsqrt_f32(float x) { return approximate_rsqrt(x); }
double mc_approximate_rsqrt_f64(double x) { return refined_rsqrt(x); }
#else
/* The CPU needs no speculation, and takes these paths only when a knob says so. Beyond their bounds they then go wrong
 * as the GPU's may, so that a missing guard shows. */
static bool is_within(double x, double bound) { return magnitude(x) >= 1 / bound && magnitude(x) <= bound; }

#define DEFINE_CHECKED(real, f, root_of, bound)                                                                        \
    real mc_speculative_sqrt_##f(real x) { return is_within(x, bound) ? root_of(x) : (real)MC_NAN; }                   \
    real mc_speculative_inverse_##f(real y) { return 1 / y; }                                                          \
    real mc_speculative_divide_##f(real x, real y, real inverse, bool restores_sign) {                                 \
        bool suits = is_within(x, bound) || (x == 0 && (y > 0 || restores_sign));                                      \
        return suits && is_within(y, bound) && inverse == 1 / y ? x / y : (real)MC_NAN;                                \
    }
DEFINE_CHECKED(float, f32, __builtin_sqrtf, 0x1p60)
DEFINE_CHECKED(double, f64, __builtin_sqrt, 0x1p480)
#endif

/* The guards, whose limits are powers of two. Doubling drops the sign, and then a zero wraps around to the top. */
bool mc_is_below_f32(float x, float limit) { return __builtin_fabsf(x) < limit; }
bool mc_is_at_least_f32(float x, float least) { return __builtin_fabsf(x) >= least; }
bool mc_is_zero_or_at_least_f32(float x, float least) { return bits_f32(x) * 2 - 1 >= bits_f32(least) * 2 - 1; }

/* The upper halves of doubles compare as singles do, which leaves the slower unit for doubles to the arithmetic. */
static float as_single(double x) { return real_f32(upper_half(x)); }
bool mc_is_below_f64(double x, double limit) { return mc_is_below_f32(as_single(x), as_single(limit)); }
bool mc_is_at_least_f64(double x, double least) { return mc_is_at_least_f32(as_single(x), as_single(least)); }
bool mc_is_zero_or_at_least_f64(double x, double least) { return bits_f64(x) * 2 - 1 >= bits_f64(least) * 2 - 1; }
