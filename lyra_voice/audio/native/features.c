/* What the network is told of the last 20 ms: in each band, the residual against everything that
 * could explain it, and for the whole frame, whether it has a pitch that the echo has not.
 *
 * All are ratios, so the microphone's gain hardly matters. Several explanations do not depend on
 * the canceller being right, since on a real device it is often wrong without knowing it.
 */

enum { BAND_FEATURES = 11, FRAME_FEATURES = 13 };
enum { ERROR, ECHO, ENVELOPE, DISTORTION, REVERBERATION, CAUSES };
enum { NOISE_SPANS = 6, SPAN_FRAMES = 25, LATEST_ARRIVAL = 36 };
enum { PITCH_WINDOW = 160, SHORTEST_PERIOD = 18, LONGEST_PERIOD = 112 }; /* samples at 8 kHz */
enum { PITCH_HISTORY = PITCH_WINDOW + LONGEST_PERIOD };

static const float QUIETEST = 2e-9f; /* stands in for the noise of a microphone that has none */
static const float FIRST_WEIGHTS[CAUSES] = {1, 0.03f, 0.03f, 0.003f, 0.003f};
static const float LEAST_WEIGHTS[CAUSES] = {0.03f, 3e-4f, 3e-4f, 1e-4f, 3e-4f};

typedef struct {
    float bands[BAND_FEATURES][BANDS], frame[FRAME_FEATURES];
} features;

typedef struct {
    float heard[BANDS], expected[BANDS], noise[BANDS];
    float heard_total, expected_total, mic_total;

    float window[BLOCK], recent[3][BLOCK], low[2][PITCH_HISTORY];
    float played[PARTITIONS][BANDS], played_bins[PARTITIONS][BINS];
    float smooth[BANDS], minima[NOISE_SPANS][BANDS];
    float causes[CAUSES][BANDS], weights[CAUSES][BANDS];
    float cross[4][BANDS];
    float loudness, familiarity, margin, period;
    int newest, span, in_span, age;
} analyser;

static void analyser_start(analyser *a) {
    /* Lopsided, to weigh the newest samples. */
    for (int n = 0; n < BLOCK; n++) {
        float phase = n < 272 ? (n + 0.5f) / 272 : (BLOCK - n - 0.5f) / 48;
        a->window[n] = sqrtf(2 / 3.f) * (1 - cosf(M_PI * phase));
    }
    for (int b = 0; b < BANDS; b++) {
        for (int cause = 0; cause < CAUSES; cause++) a->weights[cause][b] = FIRST_WEIGHTS[cause];
        for (int span = 0; span < NOISE_SPANS; span++) a->minima[span][b] = 1;
    }
}

static inline float contrast(float a, float b) {
    return within(0.25f * logf((a + QUIETEST) / (b + QUIETEST)), 2.5f);
}

static float total(const float *bands) {
    float sum = 0;
    for (int b = 0; b < BANDS; b++) sum += bands[b];
    return sum / BANDS;
}

/* The least smoothed power of the last second and a half (after Martin, 2001). */
static void track_noise(analyser *a) {
    a->age += a->age < 5;
    if (++a->in_span == SPAN_FRAMES) a->in_span = 0, a->span = (a->span + 1) % NOISE_SPANS;
    for (int b = 0; b < BANDS; b++) {
        follow(&a->smooth[b], a->heard[b], 1.f / a->age);
        float *minimum = &a->minima[a->span][b], lowest = a->smooth[b];
        if (a->age == 5) *minimum = least(a->in_span ? *minimum : 1, lowest);
        for (int span = 0; span < NOISE_SPANS; span++) lowest = least(lowest, a->minima[span][b]);
        a->noise[b] = 2 * lowest + QUIETEST; /* a minimum lies below the mean */
    }
}

static float periodicity(const float *history, int period) {
    const float *now = history + LONGEST_PERIOD, *then = now - period;
    float energies = dot(now, now, PITCH_WINDOW) + dot(then, then, PITCH_WINDOW);
    return 2 * dot(now, then, PITCH_WINDOW) / (energies + SILENCE);
}

/* Writes four features: how periodic the residual is, and the echo at the residual's period, that
 * period, and how far it moved. */
static void describe_pitch(analyser *a, float *out) {
    for (int signal = 0; signal < 2; signal++) {
        float *low = make_room(a->low[signal], PITCH_HISTORY, FRAME / 2);
        for (int n = 0; n < FRAME / 2; n++) {
            const float *x = a->recent[signal] + FRAME + 2 * n + 1;
            low[n] = x[0] + x[-5] + 2 * (x[-1] + x[-4]) + 3 * (x[-2] + x[-3]);
        }
    }
    const float *now = a->low[0] + LONGEST_PERIOD;
    int best = SHORTEST_PERIOD;
    float peak = 0;
    for (int period = SHORTEST_PERIOD; period <= LONGEST_PERIOD; period++) {
        float match = dot(now, now - period, PITCH_WINDOW);
        if (match > peak) peak = match, best = period;
    }
    float period = logf(best / 45.f);
    out[0] = periodicity(a->low[0], best);
    out[1] = periodicity(a->low[1], best);
    out[2] = period;
    out[3] = least(5 * fabsf(period - a->period), 1);
    a->period = period;
}

/* Writes two features, which tell a click from a sound that swells. */
static void describe_shape(const float *residual, float *out) {
    float sum = 0, peak = 0, last = 0;
    for (int n = 0; n < BLOCK; n += 32) {
        last = dot(residual + n, residual + n, 32) / 32;
        sum += last / (BLOCK / 32), peak = most(peak, last);
    }
    out[0] = 2 * contrast(peak, sum);
    out[1] = 2 * contrast(last, peak);
}

static void analyse(analyser *a, const canceller *c, const float *played, bool clipped,
                    features *out) {
    const float *frames[] = {c->residual, c->echo, played};
    for (int signal = 0; signal < 3; signal++)
        memcpy(make_room(a->recent[signal], BLOCK, FRAME), frames[signal], FRAME * sizeof(float));
    lanes block[BLOCK];
    spectrum spectra[3], *e = &spectra[0], *y = &spectra[1], *x = &spectra[2];
    for (int n = 0; n < BLOCK; n++)
        block[n] = (lanes){a->recent[0][n], a->recent[1][n], a->recent[2][n]} * a->window[n];
    to_spectra(block, 3, spectra);

    int newest = a->newest = (a->newest + PARTITIONS - 1) % PARTITIONS, delay = 0;
    for (int k = 0; k < BINS; k++) a->played_bins[newest][k] = power(x, k);
    for (int b = 0; b < BANDS; b++) a->played[newest][b] = band_mean(a->played_bins[newest], b);

    /* The echo's power if phase meant nothing, and the most that could be arriving at any delay. */
    float envelope[BANDS] = {0}, loudest[BANDS] = {0};
    for (int p = 0; p < PARTITIONS; p++) {
        const float *then = a->played[(newest + p) % PARTITIONS];
        for (int b = 0; b < BANDS; b++) envelope[b] += c->energy[p] * then[b];
        for (int b = 0; b < BANDS && p < LATEST_ARRIVAL; b++) loudest[b] = most(loudest[b], then[b]);
        if (c->energy[p] > c->energy[delay]) delay = p;
    }
    const float *source = a->played_bins[(newest + delay) % PARTITIONS];
    const float *earlier = a->played_bins[(newest + delay + 1) % PARTITIONS];

    float mic[BANDS];
    for (int b = 0; b < BANDS; b++) {
        float heard = 0, echo = 0, re = 0, im = 0, overlap = 0, sent = 0;
        for (int k = EDGES[b]; k < EDGES[b + 1]; k++) {
            heard += power(e, k), echo += power(y, k), sent += source[k] + earlier[k];
            re += e->re[k] * y->re[k] + e->im[k] * y->im[k];
            im += e->im[k] * y->re[k] - e->re[k] * y->im[k];
            overlap += sqrtf(power(e, k) * (source[k] + earlier[k]));
        }
        float sums[] = {heard, echo, re, im}, width = EDGES[b + 1] - EDGES[b];
        for (int s = 0; s < 4; s++) follow(&a->cross[s][b], sums[s] / width, 0.4f);
        float coherent = a->cross[2][b] * a->cross[2][b] + a->cross[3][b] * a->cross[3][b];
        out->bands[0][b] = 2 * sqrtf(coherent / (a->cross[0][b] * a->cross[1][b] + 1e-20f)) - 1;
        out->bands[1][b] = 3 * overlap * overlap / (heard * sent + 1e-20f) - 2;
        out->bands[2][b] = 2 * contrast(heard / width, a->heard[b]);
        a->heard[b] = heard / width;
        mic[b] = most(heard + echo + 2 * re, 0) / width;
        a->causes[ERROR][b] = band_mean(c->error, b);
        a->causes[ECHO][b] = most(echo / width, 0.6f * a->causes[ECHO][b]);
        a->causes[ENVELOPE][b] = envelope[b];
        follow(&a->causes[REVERBERATION][b], a->causes[ECHO][b], 0.03f);
    }
    track_noise(a);

    float echo_total = total(a->causes[ECHO]);
    a->heard_total = total(a->heard), a->mic_total = total(mic);
    for (int b = 0; b < BANDS; b++) {
        a->causes[DISTORTION][b] = echo_total;
        a->expected[b] = a->noise[b];
        for (int cause = 0; cause < CAUSES; cause++)
            a->expected[b] += a->weights[cause][b] * a->causes[cause][b];
        float against[] = {a->expected[b], a->noise[b], a->causes[ECHO][b], a->causes[ERROR][b],
                           mic[b],         envelope[b], loudest[b],         a->loudness};
        for (int i = 0; i < 8; i++) out->bands[3 + i][b] = contrast(a->heard[b], against[i]);
    }
    a->expected_total = total(a->expected);

    describe_pitch(a, out->frame);
    describe_shape(a->recent[0], out->frame + 4);
    out->frame[6] = contrast(a->heard_total, a->loudness);
    out->frame[7] = contrast(echo_total, a->loudness);
    out->frame[8] = contrast(total(a->noise), a->loudness);
    out->frame[9] = a->margin;
    out->frame[10] = a->familiarity;
    out->frame[11] = clipped;
    out->frame[12] = logf(0.25f + c->survey.coherence / CHANCE_COHERENCE);
}

/* Moves the weights of the causes down the Itakura-Saito divergence, chiefly while nobody speaks.
 * Where cancellation is poor much is then expected, so caution needs no mode of its own. */
static void analyser_learn(analyser *a, float chance) {
    float alone = 1 - 0.98f * chance; /* at 0, a speaker that got worse would be a voice for ever */
    for (int b = 0; b < BANDS; b++) {
        float step = 0.12f * alone * (least(a->heard[b] / a->expected[b], 6) - 1) / a->expected[b];
        for (int cause = 0; cause < CAUSES; cause++) {
            float *weight = &a->weights[cause][b];
            *weight *= 1 + step * *weight * a->causes[cause][b];
            *weight = least(most(*weight, LEAST_WEIGHTS[cause]), 10);
        }
    }
    if (total(a->played[a->newest]) > 1e-5f) {
        follow(&a->familiarity, 1, 0.006f);
        follow(&a->loudness, a->mic_total, alone * 0.006f / a->familiarity);
        follow(&a->margin, contrast(a->mic_total, a->heard_total), alone * 0.03f);
    }
}
