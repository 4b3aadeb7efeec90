/* The reflex's inner loops. kernel.py and analysis.py are the reference, and say what they mean.
 *
 * Plain C with the vector extension of GCC and Clang, which becomes SSE or NEON. Nothing is
 * allocated, and nothing but the constant twiddle factors is kept between calls.
 */

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { FRAME = 160, BLOCK = 320, BINS = 161, PARTITIONS = 64, SIGNALS = 3, BANDS = 21, LANES = 4 };
#define ORTHONORMAL (1 / sqrtf(BLOCK))
#define LEAST_DOUBT 1e-12f

typedef struct { float re, im; } bin;
typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef struct { lanes re, im; } bins;

struct arrays {
    bin (*path)[BINS];
    float (*doubt)[BINS];
    bin (*blocks)[2 * PARTITIONS][BINS];
    float (*powers)[BINS];
    bin (*echoes)[BINS];
    float *error_sum, *error_peak;
    float (*signals)[BLOCK + 1];
    bin *turn, (*block)[BINS];
    float *block_power, *error_power, (*outputs)[BLOCK];
    bin *step;
    float *learnt;
};

struct analysis {
    float (*frames)[FRAME];
    float *error, *noise, (*bands)[BANDS], *regression, (*recent)[BLOCK], *window;
    int32_t *band_of_bin;
};

int interface(void) { return 2; }

static bin twiddle[BLOCK];

__attribute__((constructor)) static void fill_twiddles(void) {
    for (int k = 0; k < BLOCK; k++)
        twiddle[k] = (bin){cos(2 * M_PI * k / BLOCK), -sin(2 * M_PI * k / BLOCK)};
}

static inline bins plus(bins a, bins b) { return (bins){a.re + b.re, a.im + b.im}; }
static inline bins minus(bins a, bins b) { return (bins){a.re - b.re, a.im - b.im}; }
static inline bins scaled(bins a, float by) { return (bins){a.re * by, a.im * by}; }
static inline bins times_i(bins a) { return (bins){-a.im, a.re}; }
static inline bins turned(bins a, bin w) {
    return (bins){a.re * w.re - a.im * w.im, a.re * w.im + a.im * w.re};
}

static void radix4(const bins *restrict in, bins *restrict out, int stride) {
    for (int group = 0; group < BLOCK / 4; group += stride)
        for (int q = 0; q < stride; q++) {
            const bins *x = in + group + q;
            bins *y = out + 4 * group + q;
            bins even = plus(x[0], x[BLOCK / 2]), odd = plus(x[BLOCK / 4], x[3 * BLOCK / 4]);
            bins real = minus(x[0], x[BLOCK / 2]);
            bins imaginary = times_i(minus(x[BLOCK / 4], x[3 * BLOCK / 4]));
            y[0] = plus(even, odd);
            y[stride] = turned(minus(real, imaginary), twiddle[group]);
            y[2 * stride] = turned(minus(even, odd), twiddle[2 * group]);
            y[3 * stride] = turned(plus(real, imaginary), twiddle[3 * group]);
        }
}

static void radix5(const bins *restrict in, bins *restrict out) {
    enum { M = BLOCK / 5 };
    const bin w1 = twiddle[M], w2 = twiddle[2 * M];
    for (int q = 0; q < M; q++) {
        const bins *x = in + q;
        bins sum1 = plus(x[M], x[4 * M]), gap1 = times_i(minus(x[M], x[4 * M]));
        bins sum2 = plus(x[2 * M], x[3 * M]), gap2 = times_i(minus(x[2 * M], x[3 * M]));
        bins cos1 = plus(x[0], plus(scaled(sum1, w1.re), scaled(sum2, w2.re)));
        bins cos2 = plus(x[0], plus(scaled(sum1, w2.re), scaled(sum2, w1.re)));
        bins sin1 = plus(scaled(gap1, w1.im), scaled(gap2, w2.im));
        bins sin2 = minus(scaled(gap1, w2.im), scaled(gap2, w1.im));
        out[q] = plus(x[0], plus(sum1, sum2));
        out[q + M] = plus(cos1, sin1);
        out[q + 2 * M] = plus(cos2, sin2);
        out[q + 3 * M] = minus(cos2, sin2);
        out[q + 4 * M] = minus(cos1, sin1);
    }
}

/* A Stockham transform of 4 x 4 x 4 x 5 points, in each lane. */
static void transform(bins *x) {
    bins y[BLOCK];
    radix4(x, y, 1);
    radix4(y, x, 4);
    radix4(x, y, 16);
    radix5(y, x);
}

static inline bins gathered(bin (*path)[BINS], int k) {
    return (bins){{path[0][k].re, path[1][k].re, path[2][k].re, path[3][k].re},
                  {path[0][k].im, path[1][k].im, path[2][k].im, path[3][k].im}};
}

/* Cuts 2 * LANES partitions back to FRAME taps. Taps are real, so each lane carries two
 * partitions: one as its real part and one as its imaginary part. */
static void constrain(bin (*path)[BINS]) {
    bins z[BLOCK];
    for (int k = 0; k < BINS; k++) {
        bins a = gathered(path, k), b = gathered(path + LANES, k);
        if (k % FRAME == 0) a.im = b.im = (lanes){0};
        /* Stored in reverse, so that the forward transform is the inverse. */
        z[(BLOCK - k) % BLOCK] = (bins){a.re - b.im, a.im + b.re};
        z[k] = (bins){a.re + b.im, b.re - a.im};
    }
    transform(z);
    memset(z + FRAME, 0, FRAME * sizeof *z);
    transform(z);
    for (int k = 0; k < BINS; k++) {
        bins up = scaled(z[k], 0.5f / BLOCK), down = scaled(z[(BLOCK - k) % BLOCK], 0.5f / BLOCK);
        bins a = {up.re + down.re, up.im - down.im}, b = {up.im + down.im, down.re - up.re};
        for (int lane = 0; lane < LANES; lane++) {
            path[lane][k] = (bin){a.re[lane], a.im[lane]};
            path[LANES + lane][k] = (bin){b.re[lane], b.im[lane]};
        }
    }
}

void predict(const struct arrays *a, int newest) {
    bin echoes[SIGNALS][BINS] = {0};
    float sum[BINS] = {0}, peak[BINS] = {0};
    for (int p = 1; p < PARTITIONS; p++) {
        const bin *w = a->path[p];
        for (int signal = 0; signal < SIGNALS; signal++) {
            const bin *x = a->blocks[signal][newest + p - 1];
            for (int k = 0; k < BINS; k++) {
                echoes[signal][k].re += x[k].re * w[k].re - x[k].im * w[k].im;
                echoes[signal][k].im += x[k].re * w[k].im + x[k].im * w[k].re;
            }
        }
        const float *doubt = a->doubt[p], *power = a->powers[newest + p - 1];
        for (int k = 0; k < BINS; k++) {
            float error = doubt[k] * power[k];
            sum[k] += error;
            peak[k] = error > peak[k] ? error : peak[k];
        }
    }
    memcpy(a->echoes, echoes, sizeof echoes);
    memcpy(a->error_sum, sum, sizeof sum);
    memcpy(a->error_peak, peak, sizeof peak);
}

/* One signal in each lane. */
void complete(const struct arrays *a, float emphasis) {
    bins z[BLOCK] = {0}, echoes[BLOCK];
    for (int signal = 0; signal < SIGNALS; signal++)
        for (int n = 0; n < BLOCK; n++)
            z[n].re[signal] = a->signals[signal][n + 1] - emphasis * a->signals[signal][n];
    transform(z);
    for (int k = 0; k < BINS; k++) {
        bins x = scaled(z[k], ORTHONORMAL), y = turned(x, a->path[0][k]);
        for (int signal = 0; signal < SIGNALS; signal++) {
            a->block[signal][k] = (bin){x.re[signal], x.im[signal]};
            y.re[signal] += a->echoes[signal][k].re;
            y.im[signal] += a->echoes[signal][k].im;
        }
        a->block_power[k] = x.re[0] * x.re[0] + x.im[0] * x.im[0];
        a->error_power[k] = a->error_sum[k] + a->doubt[0][k] * a->block_power[k];
        y = turned(y, a->turn[k]);
        echoes[(BLOCK - k) % BLOCK] = y;
        echoes[k] = (bins){y.re, -y.im};
    }
    transform(echoes);
    for (int signal = 0; signal < SIGNALS; signal++)
        for (int n = FRAME; n < BLOCK; n++)
            a->outputs[1 + signal][n] = echoes[n].re[signal] * ORTHONORMAL;
}

static void move_path(bin *restrict w, const bin *x, const float *doubt, const bin *step,
                      float gain) {
    for (int k = 0; k < BINS; k++) {
        w[k].re = gain * w[k].re + doubt[k] * (x[k].re * step[k].re + x[k].im * step[k].im);
        w[k].im = gain * w[k].im + doubt[k] * (x[k].re * step[k].im - x[k].im * step[k].re);
    }
}

static void revise_doubt(float *restrict doubt, const bin *w, const float *power,
                         const float *learnt, float wander) {
    for (int k = 0; k < BINS; k++)
        doubt[k] = doubt[k] * (1 - learnt[k] * doubt[k] * power[k]) +
                   (wander * (w[k].re * w[k].re + w[k].im * w[k].im) + LEAST_DOUBT);
}

void correct(const struct arrays *a, int newest, float gain, float wander) {
    for (int first = 0; first < PARTITIONS; first += 2 * LANES) {
        for (int p = first; p < first + 2 * LANES; p++)
            move_path(a->path[p], a->blocks[0][newest + p], a->doubt[p], a->step, gain);
        constrain(a->path + first);
        for (int p = first; p < first + 2 * LANES; p++)
            revise_doubt(a->doubt[p], a->path[p], a->powers[newest + p], a->learnt, wander);
    }
}

/* The residual in lane 0, and the echo in lane 1. */
void analyse(const struct analysis *a, float surely_echo) {
    bins z[BLOCK] = {0};
    for (int lane = 0; lane < 2; lane++) {
        memcpy(a->recent[lane], a->recent[lane] + FRAME, sizeof a->frames[lane]);
        memcpy(a->recent[lane] + FRAME, a->frames[lane], sizeof a->frames[lane]);
        for (int n = 0; n < BLOCK; n++) z[n].re[lane] = a->recent[lane][n] * a->window[n];
    }
    transform(z);
    lanes sums[BANDS] = {0};
    float products = 0, squares = 0;
    for (int k = 0; k < BINS; k++) {
        int band = a->band_of_bin[k];
        bins x = scaled(z[k], ORTHONORMAL);
        lanes power = x.re * x.re + x.im * x.im;
        sums[band] += (lanes){power[0], power[1], a->error[k], 1};
        float weight = 1 / (power[0] + power[1] + surely_echo * (a->error[k] + a->noise[band]));
        products += weight * (x.re[0] * x.re[1] + x.im[0] * x.im[1]);
        squares += weight * power[1];
    }
    for (int row = 0; row < 3; row++)
        for (int band = 0; band < BANDS; band++)
            a->bands[row][band] = sums[band][row] / sums[band][3];
    a->regression[0] = products;
    a->regression[1] = squares;
}
