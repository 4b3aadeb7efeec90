/* Fills each output block with the speech, at the gain that the reflex asks for, and with the
 * music, at the gain that the daemon asks for. */

/* The voice falls within half a block, and takes 140 ms to rise from 0.3 again, as a person's does. */
static const float RISE_PER_BLOCK = 0.05f;
/* The music is down in a tenth of a second, and swells back over most of one. */
static const float MUSIC_FALL = 0.3f, MUSIC_RISE = 0.04f;

typedef struct {
    shared_link *link;
    float *block, (*music)[2], gain, music_gain;
    int length;
    bool music_sounds;
} mixer;

void mixer_start(mixer *m, shared_link *link, float *block, float (*music)[2], int length) {
    *m = (mixer){link, block, music, 1, 0, length, false};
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

/* Music fades over a block wherever it is cut: at a pause, at a skip, and where it comes back. */
void mixer_next_music(mixer *m) {
    shared_link *link = m->link;
    int64_t written = link->music_written, discarded = link->music_discarded;
    int64_t read = link->music_read;
    bool is_cut = discarded > read, stops = is_cut || link->music_held, sounded = m->music_sounds;
    int64_t waiting = stops && !sounded ? 0 : (is_cut ? discarded : written) - read;
    int count = waiting < m->length ? waiting : m->length;

    float target = link->music_gain * 1e-6f, start = sounded ? m->music_gain : target;
    m->music_gain = start + (target - start) * (target < start ? MUSIC_FALL : MUSIC_RISE);
    if (m->music_gain < 1e-6f) m->music_gain = 0;
    for (int n = 0; n < count; n++) {
        float along = (n + 1.f) / m->length, gain = start + (m->music_gain - start) * along;
        gain *= stops ? 1 - smooth_step(along) : sounded ? 1 : smooth_step(along);
        const float *sample = link->music[(uint64_t)(read + n) % MUSIC_SAMPLES];
        m->music[n][0] = gain * sample[0], m->music[n][1] = gain * sample[1];
    }
    memset(m->music + count, 0, (m->length - count) * sizeof *m->music);
    m->music_sounds = !stops && count == m->length;
    link->music_read = is_cut ? discarded : read + count;
}
