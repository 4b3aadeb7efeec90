/* Transforms and frequency bands. Four signals are transformed at once, one in each lane of the
 * vector extension of GCC and Clang, which becomes SSE or NEON. */

enum { FRAME = 160, BLOCK = 2 * FRAME, BINS = FRAME + 1, LANES = 4, BANDS = 16 };
enum { PADDED_BINS = 164 }; /* whole vectors, so that loops over bins need no remainder */

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef struct { lanes re, im; } points;
typedef struct { float re, im; } phasor;
typedef struct { float re[PADDED_BINS], im[PADDED_BINS]; } spectrum;

/* In bins of 50 Hz: roughly critical bands, none narrower than three bins. */
static const int EDGES[BANDS + 1] = {1,  4,  7,  10, 14, 18,  23,  29,  36,
                                     44, 54, 66, 80, 96, 115, 137, BINS};

/* The reflex works on x[n] - EMPHASIS x[n-1]. Speech is then nearly white, so its bass does not
 * leak over everything else in a transform with no window. */
static const float EMPHASIS = 0.8f;
static const float SILENCE = 1e-10f; /* as a power */

static phasor twiddle[BLOCK];

__attribute__((constructor)) static void fill_twiddles(void) {
    for (int k = 0; k < BLOCK; k++)
        twiddle[k] = (phasor){cos(2 * M_PI * k / BLOCK), -sin(2 * M_PI * k / BLOCK)};
}

static inline float least(float a, float b) { return a < b ? a : b; }
static inline float most(float a, float b) { return a > b ? a : b; }
static inline float within(float x, float limit) { return most(-limit, least(x, limit)); }

static inline void follow(float *mean, float value, float rate) { *mean += rate * (value - *mean); }

static inline float power(const spectrum *s, int k) {
    return s->re[k] * s->re[k] + s->im[k] * s->im[k];
}

/* `count` is a multiple of 16. */
static float dot(const float *a, const float *b, int count) {
    lanes sums[4] = {0}, x, y;
    for (int n = 0; n < count; n += 4 * LANES)
        for (int s = 0; s < 4; s++) {
            memcpy(&x, a + n + s * LANES, sizeof x);
            memcpy(&y, b + n + s * LANES, sizeof y);
            sums[s] += x * y;
        }
    x = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return (x[0] + x[1]) + (x[2] + x[3]);
}

static float band_mean(const float *bins, int band) {
    float sum = 0;
    for (int k = EDGES[band]; k < EDGES[band + 1]; k++) sum += bins[k];
    return sum / (EDGES[band + 1] - EDGES[band]);
}

/* Drops the oldest `count` samples of `history`, and returns where the new ones go. */
static float *make_room(float *history, int length, int count) {
    memmove(history, history + count, (length - count) * sizeof *history);
    return history + length - count;
}

static inline points plus(points a, points b) { return (points){a.re + b.re, a.im + b.im}; }
static inline points minus(points a, points b) { return (points){a.re - b.re, a.im - b.im}; }
static inline points scaled(points a, float by) { return (points){a.re * by, a.im * by}; }
static inline points times_i(points a) { return (points){-a.im, a.re}; }
static inline points turned(points a, phasor w) {
    return (points){a.re * w.re - a.im * w.im, a.re * w.im + a.im * w.re};
}

static void radix4(const points *restrict in, points *restrict out, int stride) {
    for (int group = 0; group < BLOCK / 4; group += stride)
        for (int q = 0; q < stride; q++) {
            const points *x = in + group + q;
            points *y = out + 4 * group + q;
            points even = plus(x[0], x[BLOCK / 2]), odd = plus(x[BLOCK / 4], x[3 * BLOCK / 4]);
            points real = minus(x[0], x[BLOCK / 2]);
            points imaginary = times_i(minus(x[BLOCK / 4], x[3 * BLOCK / 4]));
            y[0] = plus(even, odd);
            y[stride] = turned(minus(real, imaginary), twiddle[group]);
            y[2 * stride] = turned(minus(even, odd), twiddle[2 * group]);
            y[3 * stride] = turned(plus(real, imaginary), twiddle[3 * group]);
        }
}

static void radix5(const points *restrict in, points *restrict out) {
    enum { M = BLOCK / 5 };
    const phasor w1 = twiddle[M], w2 = twiddle[2 * M];
    for (int q = 0; q < M; q++) {
        const points *x = in + q;
        points sum1 = plus(x[M], x[4 * M]), gap1 = times_i(minus(x[M], x[4 * M]));
        points sum2 = plus(x[2 * M], x[3 * M]), gap2 = times_i(minus(x[2 * M], x[3 * M]));
        points cos1 = plus(x[0], plus(scaled(sum1, w1.re), scaled(sum2, w2.re)));
        points cos2 = plus(x[0], plus(scaled(sum1, w2.re), scaled(sum2, w1.re)));
        points sin1 = plus(scaled(gap1, w1.im), scaled(gap2, w2.im));
        points sin2 = minus(scaled(gap1, w2.im), scaled(gap2, w1.im));
        out[q] = plus(x[0], plus(sum1, sum2));
        out[q + M] = plus(cos1, sin1);
        out[q + 2 * M] = plus(cos2, sin2);
        out[q + 3 * M] = minus(cos2, sin2);
        out[q + 4 * M] = minus(cos1, sin1);
    }
}

/* A Stockham transform of 4 x 4 x 4 x 5 points. */
static void transform(points *x) {
    points y[BLOCK];
    radix4(x, y, 1);
    radix4(y, x, 4);
    radix4(x, y, 16);
    radix5(y, x);
}

/* Both ways are orthonormal, so that power means the same in samples and in bins. */
#define ORTHONORMAL (1 / sqrtf(BLOCK))

/* The first `count` lanes of a block. */
static void to_spectra(const lanes *block, int count, spectrum *out) {
    points z[BLOCK];
    for (int n = 0; n < BLOCK; n++) z[n] = (points){block[n] * ORTHONORMAL, {0}};
    transform(z);
    for (int lane = 0; lane < count; lane++)
        for (int k = 0; k < PADDED_BINS; k++) {
            out[lane].re[k] = k < BINS ? z[k].re[lane] : 0;
            out[lane].im[k] = k < BINS ? z[k].im[lane] : 0;
        }
}

static void to_block(const spectrum *in, int count, lanes *block) {
    points z[BLOCK];
    for (int k = 0; k < BINS; k++) {
        points x = {0};
        for (int lane = 0; lane < count; lane++)
            x.re[lane] = in[lane].re[k], x.im[lane] = in[lane].im[k];
        /* Conjugated, so that the forward transform is the inverse. */
        z[(BLOCK - k) % BLOCK] = x;
        z[k] = (points){x.re, -x.im};
    }
    transform(z);
    for (int n = 0; n < BLOCK; n++) block[n] = z[n].re * ORTHONORMAL;
}
