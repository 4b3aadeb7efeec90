/* Fills each output block from the speech ring, at the gain that the reflex asks for. */

/* The voice falls within half a block, and takes 140 ms to rise from 0.3 again, as a person's does. */
static const float RISE_PER_BLOCK = 0.05f;

typedef struct {
    shared_link *link;
    float *block, gain;
    int length;
} mixer;

void mixer_start(mixer *m, shared_link *link, float *block, int length) {
    *m = (mixer){link, block, 1, length};
}

/* From 0 to 1 with no corner at either end: a corner is heard as a click. */
static inline float smooth_step(float x) { return x < 1 ? x * x * (3 - 2 * x) : 1; }

void mixer_next_block(mixer *m, float target_gain) {
    shared_link *link = m->link;
    float step = 1.f / m->length;
    /* Read in this order, speech that is queued after a discard cannot be taken for the old. */
    int64_t written = link->speech_written;
    int64_t discarded = link->speech_discarded;
    if (discarded > link->speech_read) {
        take_speech(link, m->block, m->length, discarded);
        link->speech_read = discarded;
        for (int n = 0; n < m->length; n++) m->block[n] *= 1 - smooth_step((n + 1) * step);
    } else {
        take_speech(link, m->block, m->length, written);
    }

    float start = m->gain;
    m->gain = least(target_gain, start + RISE_PER_BLOCK);
    float change = m->gain - start;
    if (start == 1 && change == 0) return;
    for (int n = 0; n < m->length; n++) {
        float along = (n + 1) * step;
        m->block[n] *= start + change * (change < 0 ? smooth_step(2 * along) : along);
    }
}
