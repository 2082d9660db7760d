/* exp and the hyperbolic functions. */
#include "kernels/math/elementary.h"
#include "kernels/math/series.h"

float mc_exp_f32(float x) {
    static const float TAIL[] = {0x1p-1F, 0x1.55549p-3F, 0x1.555462p-5F, 0x1.123a5cp-7F, 0x1.6db218p-10F};
    x = x < -104 ? -104 : x;
    x = x > 89 ? 89 : x;
    float rounded = __builtin_fmaf(x, 0x1.715476p0F, MC_ROUNDER_F32), k = rounded - MC_ROUNDER_F32;
    float r = __builtin_fmaf(k, 0x1.05c61p-29F, __builtin_fmaf(k, -0x1.62e43p-1F, x));
    float fraction = __builtin_fmaf(__builtin_fmaf(MC_POLYNOMIAL(r, TAIL), r, 1), r, 1);

    /* 2^k as two normal factors, whose biased exponents have this sum. */
    uint32_t exponents = bits_f32(rounded) - bits_f32(MC_ROUNDER_F32) + 2 * 127, first = exponents / 2;
    return fraction * real_f32(first << 23) * real_f32((exponents - first) << 23);
}

double mc_exp_f64(double x) {
    if (!(magnitude(x) < 746)) return x < 0 ? 0 : x * MC_INFINITY;
    double k = __builtin_fma(x, LOG2_E.hi, MC_ROUNDER_F64) - MC_ROUNDER_F64;
    double r = __builtin_fma(-k, LN_2.lo, __builtin_fma(-k, LN_2.hi, x));
    double above_one = __builtin_fma(r * r, __builtin_fma(r, MC_POLYNOMIAL(r, EXP_TAIL), 0.5), r);
    return scaled(1 + above_one, (int32_t)k);
}

/* (e^x + sign e^-x) / 2 for x >= 0. */
static double half_sum_of_exponentials(double x, double sign) {
    if (!(x < 711)) return x * MC_INFINITY;
    unscaled rising = wide_exp(widen(x));
    wide sum = rising.fraction;
    if (x < 24) sum = wide_add(sum, wide_divide(widen(sign * power_of_two(-2 * rising.exponent)), sum));
    return scaled(sum.hi, rising.exponent - 1);
}

double mc_sinh_f64(double x) {
    return magnitude(x) < 0x1p-27 ? x : with_sign_of(half_sum_of_exponentials(magnitude(x), -1), x);
}

double mc_cosh_f64(double x) { return half_sum_of_exponentials(magnitude(x), 1); }

double mc_tanh_f64(double x) {
    if (!(magnitude(x) >= 0x1p-27)) return x;
    if (magnitude(x) > 20) return with_sign_of(1, x);
    unscaled power = wide_exp(widen(2 * magnitude(x)));
    wide rising = wide_scale(power.fraction, power_of_two(power.exponent));
    return with_sign_of(wide_divide(wide_plus(rising, -1), wide_plus(rising, 1)).hi, x);
}

float mc_sinh_f32(float x) { return (float)mc_sinh_f64(x); }
float mc_cosh_f32(float x) { return (float)mc_cosh_f64(x); }
float mc_tanh_f32(float x) { return (float)mc_tanh_f64(x); }
