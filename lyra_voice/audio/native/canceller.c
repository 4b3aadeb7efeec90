/* A linear echo canceller that knows its own error.
 *
 * A partitioned-block frequency-domain Kalman filter, diagonalised (Enzner and Vary, 2006; Kuech,
 * Mabande and Enzner, 2014). Each coefficient has a variance, here called its doubt. The step is
 * the share of the residual that doubt accounts for, so a person's voice slows learning by itself.
 *
 * Three additions are empirical, and their constants were tuned on real loudspeakers:
 * - Doubt grows with each coefficient, and faster while much echo is left. That gathers learning
 *   where the path is, with no search for the delay, and keeps up with a laptop that is carried.
 * - It grows wherever the survey finds echo in the residual, so that a path that jumps is found.
 * - What changes the whole echo at once, its volume and its lag, is regressed out in every frame.
 *   Thousands of taps would take seconds to follow a gain control, or two clocks that drift.
 */

enum { KEPT_BLOCKS = PARTITIONS + 1 };

static const float FIRST_DOUBT = 0.3f, FIRST_DOUBT_DECAY = 0.9f;
static const float STEP = 1.1f, LEARNING = 0.9f;
static const float WANDER = 0.002f, WANDER_WHEN_POOR = 0.05f;
static const float WARINESS = 3;           /* the weight of power that is thought to be a person's */
static const float MOST_DRIFT = 0.08f;     /* samples a frame: 500 parts in a million */
static const float SURE_DRIFT = 0.003f;    /* less is taken for one shared clock */
static const int LONGEST_COASTING = 1000;  /* frames */

typedef struct {
    float echo[FRAME], residual[FRAME];
    float error[PADDED_BINS];  /* the power that the echo's prediction is expected to be out by */
    float energy[PARTITIONS];  /* of the path */

    survey survey;

    float played[BLOCK];
    spectrum blocks[KEPT_BLOCKS], path[PARTITIONS];
    float doubt[PARTITIONS][PADDED_BINS];
    int newest, to_constrain;

    /* What the last frame taught. It is applied in the one pass over the path that a frame makes. */
    spectrum step, turn;
    float learnt[PADDED_BINS], wander[PADDED_BINS], opening[PADDED_BINS];

    float left[PADDED_BINS], removed[PADDED_BINS], driven[PADDED_BINS]; /* recent powers */
    float drift, drift_evidence;
} canceller;

/* `likely` adds doubt to the partitions in which an earlier run found the echo. */
static void canceller_start(canceller *c, const float *likely) {
    for (int p = 0; p < PARTITIONS; p++)
        for (int k = 0; k < BINS; k++)
            c->doubt[p][k] = FIRST_DOUBT * powf(FIRST_DOUBT_DECAY, p) + likely[p];
}

static void set_turn(canceller *c, float gain, float lag) {
    double re = gain, im = 0, by_re = cos(M_PI * lag / FRAME), by_im = -sin(M_PI * lag / FRAME);
    for (int k = 0; k < BINS; k++) {
        c->turn.re[k] = re, c->turn.im[k] = im;
        double next = re * by_re - im * by_im;
        im = re * by_im + im * by_re, re = next;
    }
}

/* Nothing was played for so many frames, while the clocks drifted and the room changed. */
static void canceller_resume(canceller *c, int frames) {
    float coasted = least(frames, LONGEST_COASTING);
    set_turn(c, 1, fabsf(c->drift) > SURE_DRIFT ? c->drift * coasted : 0);
    for (int k = 0; k < BINS; k++) c->wander[k] = 1e-4f * coasted;
}

/* Cuts a few partitions back to FRAME taps. Each has its turn, which is often enough. */
static void constrain(canceller *c) {
    lanes taps[BLOCK], energy = {0};
    int first = c->to_constrain = (c->to_constrain + LANES) % PARTITIONS;
    to_block(c->path + first, LANES, taps);
    memset(taps + FRAME, 0, FRAME * sizeof *taps);
    to_spectra(taps, LANES, c->path + first);
    for (int n = 0; n < FRAME; n++) energy += taps[n] * taps[n];
    for (int lane = 0; lane < LANES; lane++) c->energy[first + lane] = energy[lane] / BLOCK;
}

/* Corrects one partition by the block that it saw `before`, and adds its echo of the one `now`. */
static void sweep(const canceller *restrict c, spectrum *restrict w, float *restrict doubt,
                  const spectrum *restrict before, const spectrum *restrict now, float energy,
                  float unlearnt, spectrum *restrict echo, float *restrict error) {
    const spectrum *step = &c->step, *turn = &c->turn;
    for (int k = 0; k < PADDED_BINS; k++) {
        float re = w->re[k] + doubt[k] * (before->re[k] * step->re[k] + before->im[k] * step->im[k]);
        float im = w->im[k] + doubt[k] * (before->re[k] * step->im[k] - before->im[k] * step->re[k]);
        doubt[k] = doubt[k] * (1 - c->learnt[k] * doubt[k] * power(before, k)) +
                   c->wander[k] * (re * re + im * im + 0.1f * energy) +
                   c->opening[k] * unlearnt + 1e-12f;
        w->re[k] = re * turn->re[k] - im * turn->im[k];
        w->im[k] = re * turn->im[k] + im * turn->re[k];
        echo->re[k] += now->re[k] * w->re[k] - now->im[k] * w->im[k];
        echo->im[k] += now->re[k] * w->im[k] + now->im[k] * w->re[k];
        error[k] += doubt[k] * power(now, k);
    }
}

static void canceller_predict(canceller *c, const float *mic, const float *played) {
    lanes block[BLOCK];
    memcpy(make_room(c->played, BLOCK, FRAME), played, FRAME * sizeof *played);
    for (int n = 0; n < BLOCK; n++) block[n] = (lanes){c->played[n]};
    c->newest = (c->newest + KEPT_BLOCKS - 1) % KEPT_BLOCKS;
    to_spectra(block, 1, &c->blocks[c->newest]);

    constrain(c);
    spectrum echo = {0};
    float error[PADDED_BINS] = {0};
    for (int p = 0; p < PARTITIONS; p++)
        sweep(c, &c->path[p], c->doubt[p], &c->blocks[(c->newest + p + 1) % KEPT_BLOCKS],
              &c->blocks[(c->newest + p) % KEPT_BLOCKS], c->energy[p], c->survey.unlearnt[p],
              &echo, error);
    memcpy(c->error, error, sizeof error);
    to_block(&echo, 1, block);
    for (int n = 0; n < FRAME; n++) {
        c->echo[n] = block[FRAME + n][0];
        c->residual[n] = mic[n] - c->echo[n];
    }
}

/* Two loudspeakers have two paths, here those of their mid and their side. The filters share one
 * echo, one residual and one error, and so learn as a single filter would. */
static void canceller_join(canceller *mid, canceller *side) {
    for (int n = 0; n < FRAME; n++) {
        side->residual[n] = mid->residual[n] -= side->echo[n];
        side->echo[n] = mid->echo[n] += side->echo[n];
    }
    for (int k = 0; k < PADDED_BINS; k++) side->error[k] = mid->error[k] += side->error[k];
}

/* Regresses the residual on the echo, for its volume, and on the echo's slope, for its lag. */
static void track_whole_echo(canceller *c, const spectrum *e, const spectrum *y, float alone) {
    float lag = 0, lag_weight = 0, volume = 0, volume_weight = 0;
    for (int k = 0; k < BINS; k++) {
        float radians = k * (float)(M_PI / FRAME), echo = power(y, k);
        float weight = 1 / (c->left[k] + 0.01f * echo + 0.2f * power(e, k));
        lag += weight * radians * (y->im[k] * e->re[k] - y->re[k] * e->im[k]);
        lag_weight += weight * radians * radians * echo;
        volume += weight * (y->re[k] * e->re[k] + y->im[k] * e->im[k]);
        volume_weight += weight * echo;
    }
    lag = within(0.7f * lag / (lag_weight + 100), 0.5f);
    c->drift_evidence = least(c->drift_evidence + lag_weight / (lag_weight + 100), 200);
    c->drift = within(c->drift + alone * lag / (20 + c->drift_evidence), MOST_DRIFT);
    set_turn(c, 1 + within(0.5f * volume / (volume_weight + 300), 0.3f), lag + c->drift);
}

/* `person` is the share of each bin's residual that is a voice; `chance`, that there is one. */
static void canceller_learn(canceller *c, const float *person, float chance) {
    lanes block[BLOCK] = {0};
    spectrum both[2], *e = &both[0], *y = &both[1];
    for (int n = 0; n < FRAME; n++) block[FRAME + n] = (lanes){c->residual[n], c->echo[n]};
    to_spectra(block, 2, both);
    survey_step(&c->survey, &c->blocks[c->newest], e);
    float belief = 1 - least(25 * most(c->survey.coherence - CHANCE_COHERENCE, 0), 1);
    chance *= belief;
    for (int k = 0; k < PADDED_BINS; k++) {
        float now = 2 * power(e, k) + SILENCE;
        follow(&c->left[k], now, 0.07f);
        follow(&c->removed[k], 2 * power(y, k), 0.07f);
        follow(&c->driven[k], power(&c->blocks[c->newest], k), 0.05f);
        float left = c->left[k], removed = c->removed[k], driven = c->driven[k];
        float precision = 1 / (c->error[k] + left + (0.05f + WARINESS * belief * person[k]) * now);
        c->learnt[k] = LEARNING * precision;
        c->step.re[k] = STEP * precision * e->re[k];
        c->step.im[k] = STEP * precision * e->im[k];
        float poorness = (1 - chance) * left / (left + removed);
        c->wander[k] = (WANDER + WANDER_WHEN_POOR * poorness) * removed / (removed + 0.04f * left);
        c->opening[k] = left * driven / (driven * driven + 0.01f * left * left + 1e-20f);
    }
    track_whole_echo(c, e, y, 1 - chance);
}

static void canceller_response(const canceller *c, float *taps) {
    lanes block[BLOCK];
    for (int first = 0; first < PARTITIONS; first += LANES) {
        to_block(c->path + first, LANES, block);
        for (int lane = 0; lane < LANES; lane++)
            for (int n = 0; n < FRAME; n++)
                taps[(first + lane) * FRAME + n] = block[n][lane] * ORTHONORMAL;
    }
}
