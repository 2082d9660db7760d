/* The approximations on which several elementary functions and distributions rest. They are inlined, since a
 * call that returns a struct cannot be vectorised. */
#ifndef MC_MATH_SERIES_H
#define MC_MATH_SERIES_H

#include "kernels/math/reals.h"

/* fraction * 2^exponent, which may lie far outside the range of a double. */
typedef struct {
    wide fraction;
    int32_t exponent;
} unscaled;

/* (e^r - 1 - r - r^2 / 2) / r^3 for |r| <= log(2) / 2. */
static const double EXP_TAIL[] = {
    0x1.5555555555556p-3,  0x1.5555555555556p-5,  0x1.11111111109afp-7,  0x1.6c16c16c15dbfp-10, 0x1.a01a01a7c7259p-13,
    0x1.a01a01a9399dbp-16, 0x1.71de0da299edfp-19, 0x1.27e4d4ca425e4p-22, 0x1.af38c5c0e4698p-26, 0x1.1f7f3a05fc05fp-29};

/* For |hi| < 1400 and lo within its last place, to about 2^-57. The fraction is in 0.7..1.42. */
MC_INLINE unscaled wide_exp(wide x) {
    double k = __builtin_fma(x.hi, LOG2_E.hi, MC_ROUNDER_F64) - MC_ROUNDER_F64;
    wide r = exact_sum(__builtin_fma(-k, LN_2.hi, x.hi), __builtin_fma(-k, LN_2.lo, x.lo));
    wide square = exact_product(r.hi, r.hi), head = ordered_sum(r.hi, 0.5 * square.hi);
    double lost = __builtin_fma(r.lo, 1 + head.hi, __builtin_fma(0.5, square.lo, head.lo));
    double tail = __builtin_fma(square.hi * r.hi, MC_POLYNOMIAL(r.hi, EXP_TAIL), lost);
    return (unscaled){wide_plus(ordered_sum(head.hi, tail), 1), (int32_t)k};
}

/* fraction * 2^exponent, with the fraction between sqrt(1/2) and sqrt(2). */
typedef struct {
    double fraction, exponent;
} split;

MC_INLINE split split_near_one(double x) {
    bool subnormal = x < 0x1p-1022;
    uint64_t bits = bits_f64(subnormal ? x * 0x1p54 : x);
    int64_t exponent = (int64_t)(bits - bits_f64(0x1.6a09e667f3bcdp-1)) >> 52;
    return (split){real_f64(bits - ((uint64_t)exponent << 52)), (int32_t)exponent - (subnormal ? 54 : 0)};
}

/* For a finite x > 0, to about 2^-65. */
MC_INLINE wide wide_log(double x) {
    static const double TAIL[] = {0x1.9999999999996p-2, 0x1.2492492492f56p-2, 0x1.c71c71c595946p-3,
                                  0x1.745d1829f047fp-3, 0x1.3b136499bcff4p-3, 0x1.11207715b50a6p-3,
                                  0x1.de3c1736ea6dep-4, 0x1.ead1a0118bca6p-4};
    const wide two_thirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
    split parts = split_near_one(x);
    wide s = wide_divide(widen(parts.fraction - 1), exact_sum(parts.fraction, 1)), square = wide_multiply(s, s);
    wide series = wide_add(two_thirds, wide_times(square, MC_POLYNOMIAL(square.hi, TAIL)));
    series = wide_plus(wide_multiply(square, series), 2);
    return wide_add(wide_times(LN_2, parts.exponent), wide_multiply(s, series));
}

/* sin(quarters * pi / 2 + r), for |r| a little above pi / 4 at most. One polynomial over a half turn
 * would be shorter, but its rounding errors pass 2 ulp and give sines above 1. */
MC_INLINE float sine_series_f32(uint32_t quarters, float r) {
    static const float SINE_TAIL[] = {-0x1.555544p-3F, 0x1.1106bcp-7F, -0x1.991694p-13F};
    static const float COSINE_TAIL[] = {-0x1p-1F, 0x1.55554ap-5F, -0x1.6c0c1ap-10F, 0x1.99e0eep-16F};
    float z = r * r, cube = __builtin_fmaf(z, r, 0); /* adding 0 is what keeps the sign of sin(-0.0) */
    float sine = __builtin_fmaf(MC_POLYNOMIAL(z, SINE_TAIL), cube, r);
    float cosine = __builtin_fmaf(MC_POLYNOMIAL(z, COSINE_TAIL), z, 1);
    return real_f32(bits_f32(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

MC_INLINE wide sine_series(uint32_t quarters, wide r) {
    static const double SINE_TAIL[] = {-0x1.5555555555549p-3, 0x1.111111110f88cp-7,  -0x1.a01a019c10eb3p-13,
                                       0x1.71de357572e55p-19, -0x1.ae5e637de5ccp-26, 0x1.5d91fdcc493edp-33};
    static const double COSINE_TAIL[] = {0x1.555555555554cp-5,   -0x1.6c16c16c1520bp-10, 0x1.a01a019cbc03dp-16,
                                         -0x1.27e4f80f7a8fep-22, 0x1.1ee9eeade0867p-29,  -0x1.8fafa08c55206p-37};
    wide square = exact_product(r.hi, r.hi), head = ordered_sum(1, -0.5 * square.hi), result;
    double z = square.hi;
    if (quarters & 1) {
        double lost = head.lo - __builtin_fma(r.hi, r.lo, 0.5 * square.lo);
        result = ordered_sum(head.hi, __builtin_fma(z * z, MC_POLYNOMIAL(z, COSINE_TAIL), lost));
    } else {
        result = ordered_sum(r.hi, __builtin_fma(z * r.hi, MC_POLYNOMIAL(z, SINE_TAIL), r.lo * head.hi));
    }
    uint64_t sign = (uint64_t)(quarters & 2) << 62; /* a choice between two structs could not be vectorised */
    return (wide){real_f64(bits_f64(result.hi) ^ sign), real_f64(bits_f64(result.lo) ^ sign)};
}

/* A phase is an angle in units of 2^-64 turns: some whole quarters, and a rest of either sign. */
#define MC_QUARTER_TURN (UINT64_C(1) << 62)
MC_INLINE uint32_t quarters_of(uint64_t phase) { return (uint32_t)((phase + MC_QUARTER_TURN / 2) >> 62); }
MC_INLINE int64_t rest_of(uint64_t phase) { return (int64_t)(phase << 2) >> 2; }
MC_INLINE double radians(int64_t rest) { return (double)rest * (HALF_PI.hi * 0x1p-62); }

/* log(x!) - (x + 1/2) log x + x - log(2 pi) / 2 for x >= MC_STIRLING_FROM, by Stirling's series. */
#define MC_STIRLING_FROM 12
MC_INLINE double stirling_series(double x) {
    static const double TERMS[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                   1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
    double inverse = 1 / x, square = inverse * inverse;
    return inverse * MC_POLYNOMIAL(square, TERMS);
}

static const wide HALF_LOG_TWO_PI = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};

#endif
