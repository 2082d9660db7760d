/* The error function and the gamma function. */
#include "kernels/math/elementary.h"
#include "kernels/math/series.h"

static const wide SQRT_PI = {0x1.c5bf891b4ef6bp0, -0x1.618f13eb7ca89p-54};

/* For |x| <= 1/2. */
static double erf_near_zero(double x) {
    static const double TAIL[] = {0x1.06eba8214db69p-3,  -0x1.812746b037a78p-2,  0x1.ce2f21a051ddfp-4,
                                  -0x1.b82ce31c3b3f1p-6, 0x1.565bd02b84a48p-8,   -0x1.c02ed36a13991p-11,
                                  0x1.f9dffbfe4f80dp-14, -0x1.fc5095a16723ap-17, 0x1.1c6cabbee0434p-19,
                                  -0x1.347ffc6ab39b8p-21};
    double square = x * x;
    return __builtin_fma(x, MC_POLYNOMIAL(square, TAIL), x);
}

/* For x >= 1/2, as exp(-x^2) / (sqrt(pi) x + h). The term h is small, and smooth in (x - 3) / (x + 3). */
static double erfc_tail(double x) {
    static const double H[] = {
        0x1.13a7c65ef3fa5p-2,   -0x1.cff9a04c2f59cp-2,  0x1.06762567c257fp-2,   -0x1.20ce1e31b25ebp-4,
        -0x1.726f033110a36p-6,  0x1.e54b6e21efbeep-6,   -0x1.8ec588fe05e53p-8,  -0x1.be6b39fa0d56bp-8,
        0x1.261c9b429729cp-8,   0x1.5835a1b263287p-11,  -0x1.b6622d9cd5091p-10, 0x1.34cef1705b554p-12,
        0x1.d917c5827fcdfp-12,  -0x1.c1cd627744d5ep-13, -0x1.634d8f1396e06p-14, 0x1.65fa5801761afp-14,
        0x1.764667debcb89p-18,  -0x1.a366434870919p-16, 0x1.7a58a300abbf9p-19,  0x1.5cf092f98f56p-18,
        -0x1.d51d7cfd4d221p-21, -0x1.2e2c87f772a29p-21};
    if (x > 27.3) return 0;
    double u = wide_divide(exact_sum(x, -3), exact_sum(x, 3)).hi;
    wide h = wide_plus(exact_product(u, horner_f64(u, H + 1, (int)(sizeof H / sizeof *H) - 1)), H[0]);
    unscaled bell = wide_exp(exact_product(-x, x));
    return scaled(wide_divide(bell.fraction, wide_add(wide_times(SQRT_PI, x), h)).hi, bell.exponent);
}

double mc_erf_f64(double x) {
    return magnitude(x) > 0.5 ? with_sign_of(1 - erfc_tail(magnitude(x)), x) : erf_near_zero(x);
}

double mc_erfc_f64(double x) {
    if (!(magnitude(x) > 0.5)) return 1 - erf_near_zero(x);
    double tail = erfc_tail(magnitude(x));
    return x > 0 ? tail : 2 - tail;
}

/* For x in 2^-60..200: Stirling's formula, after stepping up to where it holds. */
static unscaled positive_gamma(double x) {
    wide z = widen(x), skipped = widen(1);
    while (z.hi < MC_STIRLING_FROM) {
        skipped = wide_multiply(skipped, z);
        z = wide_plus(z, 1);
    }
    wide log_z = wide_plus(wide_log(z.hi), z.lo / z.hi);
    wide log_gamma = wide_subtract(wide_multiply(wide_plus(z, -0.5), log_z), z);
    unscaled gamma = wide_exp(wide_add(log_gamma, wide_plus(HALF_LOG_TWO_PI, stirling_series(z.hi))));
    return (unscaled){wide_divide(gamma.fraction, skipped), gamma.exponent};
}

/* sin(pi x) / pi for |x| < 2^30. */
static wide normalised_sine(double x) {
    double rounded = 2 * x + MC_ROUNDER_F64, rest = 2 * x - (rounded - MC_ROUNDER_F64);
    return wide_divide(sine_series((uint32_t)bits_f64(rounded), wide_times(HALF_PI, rest)), wide_scale(HALF_PI, 2));
}

double mc_gamma_f64(double x) {
    if (!(magnitude(x) >= 0x1p-60)) return 1 / x;
    if (x < 0 && is_whole(x)) return MC_NAN;
    if (x > 172) return MC_INFINITY;
    if (x < -190) return is_odd(__builtin_floor(x)) ? -0.0 : 0.0;

    unscaled gamma = positive_gamma(magnitude(x));
    if (x > 0) return scaled(gamma.fraction.hi, gamma.exponent);
    wide reflected = wide_multiply(wide_times(gamma.fraction, -x), normalised_sine(x));
    return scaled(wide_divide(widen(1), reflected).hi, -gamma.exponent);
}

float mc_erf_f32(float x) { return (float)mc_erf_f64(x); }
float mc_erfc_f32(float x) { return (float)mc_erfc_f64(x); }
float mc_gamma_f32(float x) { return (float)mc_gamma_f64(x); }
