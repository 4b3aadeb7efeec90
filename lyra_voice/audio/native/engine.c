/* The audio callbacks: the microphone's half, the speaker's half, and both at once. */

/* Most of the day nothing happens, and waking the daemon a hundred times a second costs more than
 * the work that it finds. So after a calm second, frames wait for it in batches. */
enum { CALM_FRAMES = 100 };
static const float STIRRING = 3; /* times the background's power */

typedef struct {
    shared_link *link;
    reflex *reflex;
    mixer *mixer;
    resampler *from_microphone, *from_speaker;
    int doorbell, batch, calm_for;
    float hiss, background;
    _Atomic float gain; /* stored once a frame, since the speaker's half may read it at any time */
    uint32_t random;
    heard_frame frame;
    played_ring played;
} engine;

void engine_start(engine *e, shared_link *link, reflex *reflex, mixer *mixer,
                  resampler *from_microphone, resampler *from_speaker, int doorbell, int batch,
                  float hiss) {
    e->link = link, e->reflex = reflex, e->mixer = mixer;
    e->from_microphone = from_microphone, e->from_speaker = from_speaker;
    e->doorbell = doorbell, e->batch = batch, e->hiss = hiss, e->gain = 1;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

int engine_frames_may_wait(const engine *e) { return e->calm_for > CALM_FRAMES ? e->batch : 1; }

static void note_calm(engine *e, float power) {
    bool at_rest = e->link->at_rest && e->link->speech_read >= e->link->speech_written;
    bool calm = at_rest && power < STIRRING * e->background + 1e-6f;
    e->calm_for = calm ? e->calm_for + (e->calm_for <= CALM_FRAMES) : 0;
    follow(&e->background, power + SILENCE, 0.02f);
}

void engine_react(engine *e, const float *heard, int channels) {
    shared_link *link = e->link;
    ports *p = &e->reflex->ports;
    resampler_run(e->from_microphone, heard, channels, p->mic);
    played_ring_take(&e->played, p->played, seconds());
    if (dot(p->mic, p->mic, FRAME) != 0) link->last_live_frame = link->frames_written;
    e->frame = (heard_frame){0};
    if (link->muted) {
        e->gain = 1;
        note_calm(e, 0);
        return;
    }
    p->wary = link->wary;
    float gain = reflex_react(e->reflex);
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
    for (int n = 0; n < m->length; n++) {
        float sides[2], hiss = e->hiss * next_noise(e);
        for (int side = 0; side < 2; side++) sides[side] = within(m->block[n] + m->music[n][side], 1);
        m->block[n] = (sides[0] + sides[1]) / 2; /* the canceller's reference */
        for (int channel = 0; channel < channels; channel++)
            output[n * channels + channel] = (channels > 1 ? sides[channel % 2] : m->block[n]) + hiss;
    }
    float frame[FRAME];
    resampler_run(e->from_speaker, m->block, 1, frame);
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
