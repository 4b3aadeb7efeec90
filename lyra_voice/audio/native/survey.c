/* At which delays does the residual still follow what was played?
 *
 * A filter that is wrong, after a dropout or a move, does not know it: its residual passes for a
 * person, and a person stops it learning. But a person's phase has nothing to do with the played
 * sound's. So this measures their coherence, by phase alone (after Knapp and Carter, 1976).
 */

enum { PARTITIONS = 48, FIRST_SURVEYED = 10, SURVEYED = 64 }; /* bins: 500 to 3700 Hz */

static const float SURVEY_RATE = 0.05f, CHANCE_COHERENCE = 0.033f, ROOM_DECAY = 0.65f;

typedef struct { float re[SURVEYED], im[SURVEYED]; } phases;

typedef struct {
    float unlearnt[PARTITIONS]; /* coherence beyond chance, with a room's tail after each arrival */
    float coherence;            /* the greatest at any delay */

    phases played[PARTITIONS], cross[PARTITIONS];
    int newest;
} survey;

static void keep_phases(const spectrum *s, phases *out) {
    for (int k = 0; k < SURVEYED; k++) {
        float scale = 1 / sqrtf(power(s, FIRST_SURVEYED + k) + SILENCE);
        out->re[k] = scale * s->re[FIRST_SURVEYED + k];
        out->im[k] = scale * s->im[FIRST_SURVEYED + k];
    }
}

static void survey_step(survey *s, const spectrum *played, const spectrum *residual) {
    phases e;
    keep_phases(residual, &e);
    s->newest = (s->newest + PARTITIONS - 1) % PARTITIONS;
    keep_phases(played, &s->played[s->newest]);
    float tail = s->coherence = 0;
    for (int p = 0; p < PARTITIONS; p++) {
        const phases *restrict x = &s->played[(s->newest + p) % PARTITIONS];
        phases *restrict cross = &s->cross[p];
        for (int k = 0; k < SURVEYED; k++) {
            follow(&cross->re[k], e.re[k] * x->re[k] + e.im[k] * x->im[k], SURVEY_RATE);
            follow(&cross->im[k], e.im[k] * x->re[k] - e.re[k] * x->im[k], SURVEY_RATE);
        }
        float coherence =
            (dot(cross->re, cross->re, SURVEYED) + dot(cross->im, cross->im, SURVEYED)) / SURVEYED;
        s->unlearnt[p] = tail = most(coherence - CHANCE_COHERENCE, ROOM_DECAY * tail);
        s->coherence = most(s->coherence, coherence);
    }
}
