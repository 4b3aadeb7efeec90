/* The audio callbacks: the microphone's half, the speaker's half, and both at once. */

/* Most of the day nothing happens, and waking the daemon a hundred times a second costs more than
 * the work that it finds. So after a calm second, frames wait for it in batches. */
enum { CALM_FRAMES = 100 };
static const float STIRRING = 3; /* times the background's power */

typedef struct {
    shared_link *link;
    reflex *reflex, *at_work;
    monitor *monitor;
    mixer *mixer;
    resampler *from_microphone, *from_mid, *from_side;
    int doorbell, batch, calm_for;
    float hiss, background;
    _Atomic float gain; /* stored once a frame, since the speaker's half may read it at any time */
    uint32_t random;
    heard_frame frame;
    played_ring played;
} engine;

void engine_start(engine *e, shared_link *link, reflex *reflex, monitor *monitor, mixer *mixer,
                  resampler *from_microphone, resampler *from_mid, resampler *from_side,
                  int doorbell, int batch, float hiss) {
    e->link = link, e->reflex = e->at_work = reflex, e->monitor = monitor, e->mixer = mixer;
    e->from_microphone = from_microphone, e->from_mid = from_mid, e->from_side = from_side;
    e->doorbell = doorbell, e->batch = batch, e->hiss = hiss, e->gain = 1;
}

int engine_frames_may_wait(const engine *e) { return e->calm_for > CALM_FRAMES ? e->batch : 1; }

static void note_calm(engine *e, float power) {
    bool at_rest = e->link->at_rest && e->link->speech_read >= e->link->speech_written;
    bool calm = at_rest && power < STIRRING * e->background + 1e-6f;
    e->calm_for = calm ? e->calm_for + (e->calm_for <= CALM_FRAMES) : 0;
    follow(&e->background, power + SILENCE, 0.02f);
}

/* Gives what was played to the reflex that is to cancel it. */
static ports *take_reference(engine *e) {
    float played[2 * FRAME];
    played_ring_take(&e->played, played, seconds());
    reflex *r = e->monitor && monitor_take(e->monitor, played) ? e->monitor->reflex : e->reflex;
    if (r != e->at_work) r->suppressor = e->at_work->suppressor; /* it is a frame behind */
    e->at_work = r;
    memcpy(r->ports.played, played, sizeof r->ports.played);
    memcpy(r->ports.side, played + FRAME, sizeof r->ports.side);
    return &r->ports;
}

void engine_react(engine *e, const float *heard, int channels) {
    shared_link *link = e->link;
    ports *p = take_reference(e);
    resampler_run(e->from_microphone, heard, channels, p->mic);
    if (dot(p->mic, p->mic, FRAME) != 0) link->last_live_frame = link->frames_written;
    e->frame = (heard_frame){0};
    if (link->muted) {
        e->gain = 1;
        note_calm(e, 0);
        return;
    }
    p->wary = link->wary;
    float gain = reflex_react(e->at_work);
    e->gain = link->insistent ? 1 : gain;
    /* Under music, nothing begins unless the reflex hears a voice. */
    note_calm(e, p->echoing ? 0 : dot(p->mic, p->mic, FRAME));
    if (p->echoing && p->voice) e->calm_for = 0;
    memcpy(e->frame.samples, p->clean, sizeof p->clean);
    memcpy(e->frame.played, p->played, sizeof p->played);
    e->frame.echoing = p->echoing, e->frame.voice = p->voice, e->frame.startled = p->startled;
    e->frame.ducked = e->gain < DIPPED_GAIN;
}

void engine_pass_on(engine *e) {
    shared_link *link = e->link;
    link->frames[link->frames_written % HEARD_FRAMES] = e->frame;
    if (++link->frames_written - link->frames_read < engine_frames_may_wait(e)) return;
    /* A full pipe means that the daemon was rung already; a broken one, that it is gone. */
    ssize_t ignored = write(e->doorbell, "", 1);
    (void)ignored;
}

/* White, with a power of 1. */
static float next_noise(engine *e) {
    e->random = e->random * 1664525 + 1013904223;
    return (int32_t)e->random * (sqrtf(3) / 0x1p31f);
}

void engine_play(engine *e, float *output, int channels) {
    const mixer *m = e->mixer;
    mixer_next_block(e->mixer, e->gain);
    mixer_next_music(e->mixer);
    float *mid = m->block, side[m->length], frame[2 * FRAME];
    for (int n = 0; n < m->length; n++) {
        float left = within(m->block[n] + m->music[n][0], 1), hiss = e->hiss * next_noise(e);
        float right = within(m->block[n] + m->music[n][1], 1);
        mid[n] = (left + right) / 2, side[n] = channels > 1 ? (left - right) / 2 : 0;
        for (int channel = 0; channel < channels; channel++)
            output[n * channels + channel] = mid[n] + (channel % 2 ? -side[n] : side[n]) + hiss;
    }
    resampler_run(e->from_mid, mid, 1, frame);
    resampler_run(e->from_side, side, 1, frame + FRAME);
    played_ring_put(&e->played, frame, seconds());
    e->link->blocks_played++;
}

void engine_exchange(engine *e, const float *heard, int inputs, float *output, int outputs) {
    engine_react(e, heard, inputs);
    engine_play(e, output, outputs);
    engine_pass_on(e);
}

/* What PortAudio calls. No Python runs here: entering it cost more than all the work in a block. */

typedef struct {
    engine *engine;
    int inputs, outputs; /* channels; 0 for an end that another stream has */
    _Atomic int thread;  /* the system's id of the one that calls, once it has */
} stream;

void stream_start(stream *s, engine *e, int inputs, int outputs) {
    s->engine = e, s->inputs = inputs, s->outputs = outputs;
}

int stream_thread(const stream *s) { return s->thread; }

/* A PaStreamCallback, for a stream that was opened with blocks of 10 ms. */
int stream_callback(const float *heard, float *output, unsigned long count, const void *times,
                    unsigned long trouble, stream *s) {
    (void)count, (void)times;
    engine *e = s->engine;
#ifdef __linux__
    if (!s->thread) s->thread = syscall(SYS_gettid);
#endif
    if (trouble) e->link->dropouts++;
    if (s->inputs) engine_react(e, heard, s->inputs);
    if (s->outputs) engine_play(e, output, s->outputs);
    if (s->inputs) engine_pass_on(e);
    return 0; /* paContinue */
}
