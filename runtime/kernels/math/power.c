/* Powers and roots. A constant exponent that is small and whole folds to a few multiplications. */
#include "kernels/math/elementary.h"
#include "kernels/math/series.h"

#define SMALL_EXPONENT_BITS 5

static bool is_small_and_whole(double y) { return magnitude(y) < 1 << SMALL_EXPONENT_BITS && is_whole(y); }

/* Gives x^y its sign, from |x|^y. */
static double signed_power(double size, double x, double y) {
    if (x < 0 && is_finite(x) && !is_whole(y)) return MC_NAN;
    return is_odd(y) ? with_sign_of(size, x) : size;
}

/* For x >= 0, y != 0 and no NaN. */
static double positive_power(double x, double y) {
    if (x == 1) return 1;
    if (x != 0 && is_finite(x)) {
        wide log_x = wide_log(x);
        if (magnitude(log_x.hi * y) < 746) {
            unscaled power = wide_exp(wide_times(log_x, y));
            return scaled(power.fraction.hi, power.exponent);
        }
    }
    return (x > 1) == (y > 0) ? MC_INFINITY : 0;
}

__attribute__((noinline)) static double any_power(double x, double y) {
    if (x == 1) return 1;
    if (is_nan(x) || is_nan(y)) return MC_NAN;
    return signed_power(positive_power(magnitude(x), y), x, y);
}

MC_INLINE wide wide_whole_power(double x, uint32_t n) {
    wide power = widen(1), factor = widen(x);
#pragma GCC unroll 8
    for (uint32_t bit = 1; bit < 1U << SMALL_EXPONENT_BITS; bit *= 2) {
        if (n & bit) power = n & (bit - 1) ? wide_multiply(power, factor) : factor;
        factor = wide_multiply(factor, factor);
    }
    return power;
}

double mc_pow_f64(double x, double y) {
    if (y == 0) return 1;
    if (y == 1) return x;
    if (y == 2) return x * x;
    if (y == -1) return 1 / x;
    if (y == 0.5) return x == -MC_INFINITY ? MC_INFINITY : __builtin_sqrt(x + 0.0);
    if (is_small_and_whole(y)) {
        wide power = wide_whole_power(x, (uint32_t)magnitude(y));
        bool kept_low_parts = magnitude(power.hi) > 0x1p-900 && magnitude(power.hi) < 0x1p900;
        if (kept_low_parts) return y > 0 ? power.hi : wide_divide(widen(1), power).hi;
    }
    return any_power(x, y);
}

/* Good enough for singles, and out of the range of doubles only if far out of theirs. */
MC_INLINE double whole_power(double x, uint32_t n) {
    double power = 1;
#pragma GCC unroll 8
    for (uint32_t bit = 1; bit < 1U << SMALL_EXPONENT_BITS; bit *= 2) {
        if (n & bit) power *= x;
        x *= x;
    }
    return power;
}

float mc_pow_f32(float x, float y) {
    if (y == 1) return x;
    if (y == 2) return x * x;
    if (y == 3) return x * x * x;
    if (y == 4) return (x * x) * (x * x); /* at most sqrt(2) + 1/2 ulp off */
    if (y == -1) return 1 / x;
    if (y == 0.5F) return x == -__builtin_inff() ? __builtin_inff() : __builtin_sqrtf(x + 0.0F);
    if (is_small_and_whole(y)) {
        double power = whole_power(x, (uint32_t)magnitude(y));
        return (float)(y < 0 ? 1 / power : power);
    }
    double size = mc_exp_f64(y * mc_log_f64(magnitude(x)));
    if (magnitude(x) == 1 && (x == 1 || !is_nan(y))) size = 1;
    return (float)signed_power(size, x, y);
}

double mc_cbrt_f64(double x) {
    /* To 9 bits, in 1..8. */
    static const double GUESS[] = {0x1.412d114e1ae83p-1, 0x1.cbf8be061c04bp-2, -0x1.57236359c0dafp-4,
                                   0x1.3a096e4f2e0acp-7, -0x1.c514a9622c54cp-12};
    if (x == 0 || !is_finite(x)) return x;
    bool subnormal = magnitude(x) < 0x1p-1022;
    uint64_t bits = bits_f64(magnitude(subnormal ? x * 0x1p54 : x));
    int32_t thirds = (int32_t)(bits >> 52) / 3 - 1023 / 3;
    double fraction = real_f64(bits - ((uint64_t)thirds * 3 << 52));

    /* Two steps of Halley's method, each of which triples the good bits. */
    double root = MC_POLYNOMIAL(fraction, GUESS);
    for (int step = 0; step < 2; step++) {
        wide square = exact_product(root, root);
        double excess = __builtin_fma(square.lo, root, __builtin_fma(square.hi, root, -fraction));
        root -= root * excess / (3 * fraction + 2 * excess);
    }
    return with_sign_of(root * power_of_two(subnormal ? thirds - 18 : thirds), x);
}

float mc_cbrt_f32(float x) { return (float)mc_cbrt_f64(x); }

double mc_hypot_f64(double x, double y) {
    if (magnitude(x) == MC_INFINITY || magnitude(y) == MC_INFINITY) return MC_INFINITY;
    double size = magnitude(x) + magnitude(y);
    int32_t shift = size > 0x1p400 ? -700 : size < 0x1p-400 ? 700 : 0;
    x *= power_of_two(shift);
    y *= power_of_two(shift);
    return wide_sqrt(wide_add(exact_product(x, x), exact_product(y, y))).hi * power_of_two(-shift);
}

float mc_hypot_f32(float x, float y) {
    if (__builtin_fabsf(x) == __builtin_inff() || __builtin_fabsf(y) == __builtin_inff()) return __builtin_inff();
    return (float)__builtin_sqrt((double)x * x + (double)y * y);
}
