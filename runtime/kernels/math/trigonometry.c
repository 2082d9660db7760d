/* sin, cos and tan. Arguments of moderate size are reduced with pi in three parts (Cody and Waite), the
 * others with the bits of 2 / pi that matter at their exponent (Payne and Hanek). */
#include "kernels/math/elementary.h"
#include "kernels/math/series.h"

/* 2 / pi, from the 64 bits before the binary point. */
static const uint64_t TWO_OVER_PI[] = {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                                       0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
                                       0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                                       0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                                       0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/* Word `n` of the fraction of 2^exponent / (2 pi), for exponent >= -62. */
MC_INLINE uint64_t turns_in_power_of_two(int32_t exponent, uint32_t n) {
    uint32_t start = (uint32_t)(exponent + 62), word = start / 64 + n, shift = start % 64;
    return TWO_OVER_PI[word] << shift | TWO_OVER_PI[word + 1] >> 1 >> (63 - shift);
}

/* quarters * pi / 2 + rest, modulo a turn. */
typedef struct {
    float rest;
    uint32_t quarters;
} reduced_f32;

typedef struct {
    wide rest;
    uint32_t quarters;
} reduced;

/* Apart from the double version because it needs few registers, which a kernel must reserve even if it
 * never comes here. */
MC_RARE static reduced_f32 reduce_large_f32(float x) {
    if (!(__builtin_fabsf(x) < __builtin_inff())) return (reduced_f32){__builtin_nanf(""), 0};
    uint64_t digits = (bits_f32(x) & 0x7FFFFFU) | 0x800000U;
    int32_t exponent = (int32_t)(bits_f32(x) >> 23 & 0xFFU) - 150;
    uint64_t phase =
        digits * turns_in_power_of_two(exponent, 0) + high_product(digits, turns_in_power_of_two(exponent, 1));
    if (x < 0) phase = -phase;
    return (reduced_f32){(float)radians(rest_of(phase)), quarters_of(phase)};
}

/* Each part of pi / 2 is rounded down, so that -0.0 survives. */
MC_INLINE reduced_f32 reduce_moderate_f32(float x) {
    float rounded = __builtin_fmaf(x, 0x1.45f306p-1F, MC_ROUNDER_F32), k = rounded - MC_ROUNDER_F32;
    float rest = __builtin_fmaf(k, -0x1.921fb4p0F, x);
    rest = __builtin_fmaf(k, -0x1.4442dp-24F, rest);
    return (reduced_f32){__builtin_fmaf(k, -0x1.846988p-48F, rest), bits_f32(rounded)};
}

MC_INLINE reduced_f32 reduce_f32(float x) {
    return __builtin_fabsf(x) > MC_MODERATE_ANGLE_F32 ? reduce_large_f32(x) : reduce_moderate_f32(x);
}

float mc_sin_moderate_f32(float x) {
    reduced_f32 angle = reduce_moderate_f32(x);
    return sine_series_f32(angle.quarters, angle.rest);
}

float mc_cos_moderate_f32(float x) {
    reduced_f32 angle = reduce_moderate_f32(x);
    return sine_series_f32(angle.quarters + 1, angle.rest);
}

float mc_sin_f32(float x) {
    reduced_f32 angle = reduce_f32(x);
    return sine_series_f32(angle.quarters, angle.rest);
}

float mc_cos_f32(float x) {
    reduced_f32 angle = reduce_f32(x);
    return sine_series_f32(angle.quarters + 1, angle.rest);
}

/* No double is closer to a multiple of pi / 2 than 2^-62, so 126 bits of the rest leave it 64 good ones. */
MC_RARE static reduced reduce_large(double x) {
    if (!is_finite(x)) return (reduced){{MC_NAN, MC_NAN}, 0};
    uint64_t digits = bits_f64(x) << 12 >> 12 | UINT64_C(1) << 52;
    int32_t exponent = (int32_t)(bits_f64(x) >> 52 & 0x7FFU) - 1075;
    uint64_t middle = turns_in_power_of_two(exponent, 1),
             carried = high_product(digits, turns_in_power_of_two(exponent, 2));
    uint64_t low = digits * middle + carried;
    uint64_t high = digits * turns_in_power_of_two(exponent, 0) + high_product(digits, middle) + (low < carried);

    uint32_t quarters = quarters_of(high);
    int64_t coarse = rest_of(high) >> 20;
    uint64_t medium = (high & 0xFFFFFU) << 22 | low >> 42, fine = low << 22 >> 22;
    wide fraction = exact_sum((double)coarse * 0x1p-42, (double)medium * 0x1p-84);
    wide rest = wide_multiply(wide_plus(fraction, (double)fine * 0x1p-126), HALF_PI);
    return x < 0 ? (reduced){wide_negate(rest), -quarters} : (reduced){rest, quarters};
}

MC_INLINE reduced reduce_moderate(double x) {
    double rounded = __builtin_fma(x, 0x1.45f306dc9c883p-1, MC_ROUNDER_F64), k = rounded - MC_ROUNDER_F64;
    wide correction = exact_product(-k, HALF_PI.lo);
    correction.lo = __builtin_fma(k, 0x1.f1976b7ed8fbcp-110, correction.lo);
    return (reduced){wide_plus(correction, __builtin_fma(-k, HALF_PI.hi, x)), (uint32_t)bits_f64(rounded)};
}

MC_INLINE double tangent_of(reduced angle) {
    wide sine = sine_series(0, angle.rest), cosine = sine_series(1, angle.rest);
    bool odd = angle.quarters & 1;
    return wide_divide(odd ? wide_negate(cosine) : sine, odd ? sine : cosine).hi;
}

/* A `reduced` is returned through memory, which would keep its callers from being vectorised. So these two stand
 * between. */
MC_RARE static double sine_of_large(double x, uint32_t more_quarters) {
    reduced angle = reduce_large(x);
    return sine_series(angle.quarters + more_quarters, angle.rest).hi;
}

MC_RARE static double tangent_of_large(double x) { return tangent_of(reduce_large(x)); }

double mc_sin_moderate_f64(double x) {
    reduced angle = reduce_moderate(x);
    double sine = sine_series(angle.quarters, angle.rest).hi;
    return x == 0 ? x : sine;
}

double mc_cos_moderate_f64(double x) {
    reduced angle = reduce_moderate(x);
    return sine_series(angle.quarters + 1, angle.rest).hi;
}

MC_INLINE bool is_moderate(double x) { return magnitude(x) <= MC_MODERATE_ANGLE_F64; }

double mc_sin_f64(double x) { return is_moderate(x) ? mc_sin_moderate_f64(x) : sine_of_large(x, 0); }
double mc_cos_f64(double x) { return is_moderate(x) ? mc_cos_moderate_f64(x) : sine_of_large(x, 1); }

double mc_tan_f64(double x) {
    if (x == 0) return x;
    return is_moderate(x) ? tangent_of(reduce_moderate(x)) : tangent_of_large(x);
}

float mc_tan_f32(float x) { return (float)mc_tan_f64(x); }
