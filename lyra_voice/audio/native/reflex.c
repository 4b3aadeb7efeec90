/* One microphone frame and one played frame in; a gain and a cleaned frame out.
 *
 *     played ─► canceller ─► features ─► network ─► ducking ─► gain
 *                   ▲ └─────────────────────┼─────► suppressor ─► clean
 *                   └───────────────────────┘
 */

enum { ECHO_FRAMES = PARTITIONS + 3 }; /* until the last played sample has left the filter */
enum { FIRST_ECHO_FRAMES = 45 };       /* until the very first sound has surely come back */

static const float AUDIBLE = 0.02f, LEAST_SIDE = 1e-4f, FULL_SCALE = 0.99f;
static const float VOICE_ODDS = 0.5f;

/* What Python reads and writes. `_Ports` in reflex.py is the same. */
typedef struct {
    float mic[FRAME], played[FRAME], side[FRAME], clean[FRAME];
    features features;
    float heard[BANDS];
    float odds, mic_power, cancelled_power, margin_db;
    bool wary, echoing, voice, startled;
} ports;

typedef struct {
    ports ports;
    canceller canceller, of_side;
    analyser analyser;
    network network;
    suppressor suppressor;
    ducking ducking;
    float last_mic, last_played, last_side;
    int silent_for, mono_for, sounded_for;
} reflex;

/* Powers decay towards zero, and x86 is a hundred times slower on the last few numbers before it. */
#ifdef __SSE__
static unsigned flush_denormals(void) {
    unsigned before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(before | 0x8040);
    return before;
}
static void restore_denormals(unsigned before) { __builtin_ia32_ldmxcsr(before); }
#else
static unsigned flush_denormals(void) { return 0; }
static void restore_denormals(unsigned before) { (void)before; }
#endif

void reflex_start(reflex *r, const network_weights *weights, const float *likely, float threshold) {
    r->network.weights = *weights;
    r->silent_for = r->mono_for = ECHO_FRAMES + 1;
    canceller_start(&r->canceller, likely);
    canceller_start(&r->of_side, likely);
    analyser_start(&r->analyser);
    ducking_start(&r->ducking, threshold);
}

/* Brings samples within full scale, since one that is no number would stay in the filter for ever.
 * Returns their peak. */
static float emphasise(float *samples, float *last, float *out) {
    float peak = 0;
    for (int n = 0; n < FRAME; n++) {
        float x = samples[n] = isnan(samples[n]) ? 0 : within(samples[n], 1);
        out[n] = x - EMPHASIS * *last;
        *last = x, peak = most(peak, fabsf(x));
    }
    return peak;
}

static float decibels(float ratio) { return 10 * log10f(ratio + 1e-12f); }
static float level_of(const float *frame) { return decibels(dot(frame, frame, FRAME) / FRAME); }

static void keep_score(reflex *r) {
    ports *p = &r->ports;
    const analyser *a = &r->analyser;
    const float *cancelled = r->suppressor.cancelled + FRAME;
    follow(&p->mic_power, dot(p->mic, p->mic, FRAME) / FRAME, 0.01f);
    follow(&p->cancelled_power, dot(cancelled, cancelled, FRAME) / FRAME, 0.01f);
    float played = total(a->played[a->newest]);
    if (played > 1e-5f) {
        /* Where there is no echo, as on headphones, what is left is compared with a faint one. */
        float margin_db = decibels(most(a->loudness, played / 100) / a->expected_total);
        follow(&p->margin_db, least(most(margin_db, 0), 30), 0.02f);
    }
}

static void note_playing(reflex *r, float peak) {
    bool playing = peak > 0;
    if (r->sounded_for || peak > AUDIBLE) r->sounded_for += r->sounded_for < FIRST_ECHO_FRAMES;
    if (playing && r->silent_for > ECHO_FRAMES) {
        canceller_resume(&r->canceller, r->silent_for - ECHO_FRAMES);
        begin_reply(&r->ducking);
    }
    r->silent_for = playing ? 0 : r->silent_for + (r->silent_for < INT32_MAX);
    r->ports.echoing = r->silent_for <= ECHO_FRAMES;
}

/* Whether two loudspeakers have lately played different sounds. */
static bool note_side(reflex *r, float peak) {
    if (peak > LEAST_SIDE && r->mono_for > ECHO_FRAMES)
        canceller_resume(&r->of_side, r->mono_for - ECHO_FRAMES);
    r->mono_for = peak > LEAST_SIDE ? 0 : r->mono_for + (r->mono_for < INT32_MAX);
    return r->mono_for <= ECHO_FRAMES && r->ports.echoing;
}

/* Returns the gain for the next output. */
float reflex_react(reflex *r) {
    unsigned mode = flush_denormals();
    ports *p = &r->ports;
    canceller *c = &r->canceller;
    analyser *a = &r->analyser;
    float mic[FRAME], played[FRAME], side[FRAME];
    bool clipped = emphasise(p->mic, &r->last_mic, mic) >= FULL_SCALE;
    note_playing(r, emphasise(p->played, &r->last_played, played));
    bool stereo = note_side(r, emphasise(p->side, &r->last_side, side));

    if (p->echoing) canceller_predict(c, mic, played);
    else memcpy(c->residual, mic, sizeof mic); /* the echo and its error have run out to zero */
    if (stereo) canceller_predict(&r->of_side, mic, side), canceller_join(c, &r->of_side);
    analyse(a, c, played, clipped, &p->features);
    network_run(&r->network, &p->features);
    memcpy(p->heard, a->heard, sizeof a->heard);
    p->odds = r->network.odds;
    /* A late first echo cannot be told from a person who speaks over headphones. */
    bool too_soon = r->sounded_for && r->sounded_for < FIRST_ECHO_FRAMES;
    p->voice = p->odds > VOICE_ODDS && !too_soon;

    if (p->echoing) {
        float chance = logistic(p->odds), shares[PADDED_BINS];
        spread(r->network.shares, shares);
        suppress(&r->suppressor, p->mic, c->echo, shares, chance, p->clean);
        canceller_learn(c, shares, chance);
        if (stereo) canceller_learn(&r->of_side, shares, chance), r->of_side.turn = c->turn;
        analyser_learn(a, chance);
        if (!p->voice && !r->silent_for) keep_score(r);
    } else {
        pass_through(&r->suppressor, p->mic, p->clean);
    }

    /* On a device that gates its microphone, an echo is sudden too, but no louder than before. */
    float explained = most(a->expected_total, p->echoing ? a->loudness : 0);
    evidence e = {
        .odds = too_soon ? -INFINITY : p->odds,
        .level_db = level_of(r->suppressor.cancelled + FRAME),
        .sharp_db = level_of(c->residual),
        .voice = p->voice,
        .unexplained = a->heard_total > 30 * explained && !too_soon,
        .wary = p->wary,
    };
    float gain = decide(&r->ducking, e);
    p->startled = r->ducking.startled;
    restore_denormals(mode);
    return gain;
}

void reflex_response(const reflex *r, float *taps) { canceller_response(&r->canceller, taps); }
