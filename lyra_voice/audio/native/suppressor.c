/* The signal for recognition: the microphone less the predicted echo, less what is left of it.
 *
 * Speech detectors and recognisers ignore level, so they hear words in a residual 30 dB down. Each
 * band is therefore turned down to the share that is a voice, but only so far while a person
 * speaks: a recogniser minds holes more than a little echo. It is overlap-add, one frame late.
 */

static const float LEAST_GAIN_ALONE = 0.02f, LEAST_GAIN_IN_COMPANY = 0.3f;

typedef struct {
    float cancelled[BLOCK]; /* the last two frames, before suppression */
    float echo, company, overlap[FRAME];
} suppressor;

/* Straight lines between the centres of the bands. */
static void spread(const float *bands, float *bins) {
    int k = 0;
    float before = 0;
    for (int b = 0; b < BANDS; b++) {
        float centre = (EDGES[b] + EDGES[b + 1] - 1) / 2.f, from = bands[b ? b - 1 : 0];
        for (float slope = (bands[b] - from) / (centre - before); k <= centre; k++)
            bins[k] = from + slope * (k - before);
        before = centre;
    }
    for (; k < PADDED_BINS; k++) bins[k] = bands[BANDS - 1];
}

static inline float sine_window(int n) {
    const phasor *half_turn = twiddle + n / 2; /* odd samples lie between two of these */
    return n % 2 ? -(half_turn[0].im + half_turn[1].im) / (2 * cosf(M_PI / BLOCK)) : -half_turn->im;
}

static void suppress(suppressor *s, const float *mic, const float *emphasised_echo,
                     const float *shares, float chance, float *clean) {
    float *cancelled = make_room(s->cancelled, BLOCK, FRAME);
    for (int n = 0; n < FRAME; n++) {
        s->echo = emphasised_echo[n] + EMPHASIS * s->echo;
        cancelled[n] = mic[n] - s->echo;
    }
    s->company = most(chance, 0.95f * s->company);
    float floor = LEAST_GAIN_ALONE + (LEAST_GAIN_IN_COMPANY - LEAST_GAIN_ALONE) * s->company;

    lanes block[BLOCK];
    spectrum removed;
    for (int n = 0; n < BLOCK; n++) block[n] = (lanes){s->cancelled[n] * sine_window(n)};
    to_spectra(block, 1, &removed);
    for (int k = 0; k < PADDED_BINS; k++) {
        float cut = (1 - floor) * (1 - shares[k]);
        removed.re[k] *= cut, removed.im[k] *= cut;
    }
    to_block(&removed, 1, block);
    for (int n = 0; n < FRAME; n++) {
        clean[n] = s->cancelled[n] - s->overlap[n] - block[n][0] * sine_window(n);
        s->overlap[n] = block[FRAME + n][0] * sine_window(FRAME + n);
    }
}

/* The previous frame, untouched but for the end of what was being removed from it. */
static void pass_through(suppressor *s, const float *mic, float *clean) {
    memcpy(make_room(s->cancelled, BLOCK, FRAME), mic, FRAME * sizeof *mic);
    for (int n = 0; n < FRAME; n++) clean[n] = s->cancelled[n] - s->overlap[n];
    memset(s->overlap, 0, sizeof s->overlap);
    s->echo = 0;
}
