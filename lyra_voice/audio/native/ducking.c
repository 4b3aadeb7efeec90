/* From the odds of a voice to a gain: when to duck, for how long, and when not to bother.
 *
 * A mistake should cost little. So a suspicion gets a dip that is hard to hear, and a duck ends
 * almost at once unless the voice goes on.
 */

static const float DIPPED_GAIN = 0.75f, DUCKED_GAIN = 0.3f;
static const float SUSPICION = 1.5f; /* log odds below the threshold */
static const float ABOVE_TALK_DB = 4, STARTLE_DB = -15, STARTLE_RISE_DB = 25;

enum { /* in frames */
    DIP = 5,
    FIRST_HOLD = 12,
    CONFIRMING = 5, /* of voice within a duck, after which it gets the whole hold */
    HOLD = 30,
    LONGEST_DUCK = 120,
    RESPITE = 100, /* of full volume after a duck that ran out, whatever is heard */
    LULL = 60,     /* of quiet, after which a sound is a new one */
    CALM = 50,     /* before a bang */
};

typedef struct {
    float odds;
    float level_db, sharp_db; /* of the residual, whatever is in it; and without a thump's bass */
    bool voice, unexplained, wary;
} evidence;

typedef struct {
    bool startled;
    float threshold, talk_db, levels[CALM];
    int dip, hold, voiced, ducked_for, respite, sound_goes_on;
} ducking;

static void ducking_start(ducking *d, float threshold) {
    d->threshold = threshold, d->talk_db = -70;
}

/* Someone who has been talking for long, and still is, may now be talked over. */
static void begin_reply(ducking *d) { d->sound_goes_on = d->respite = 0; }

/* Loud, and far above everything in the last half second but its own first frame. */
static bool is_sudden(const ducking *d, float level_db) {
    bool sudden = level_db >= STARTLE_DB && d->levels[CALM - 1] < STARTLE_DB;
    for (int n = 0; sudden && n < CALM - 1; n++) sudden = level_db > d->levels[n] + STARTLE_RISE_DB;
    return sudden;
}

/* Follows the peaks of any talk, so that they are known by the time it matters. */
static void learn_talk(ducking *d, float level_db, bool exceptional) {
    if (level_db > d->talk_db) follow(&d->talk_db, level_db, exceptional ? 0.02f : 0.2f);
    else d->talk_db -= 0.02f;
}

static float decide(ducking *d, evidence e) {
    d->startled = e.unexplained && is_sudden(d, e.sharp_db);
    *make_room(d->levels, CALM, 1) = e.sharp_db;

    bool choosy = e.wary || d->sound_goes_on;
    bool stands_out = !choosy || e.level_db > d->talk_db + ABOVE_TALK_DB;
    d->dip -= d->dip > 0, d->hold -= d->hold > 0;
    if (d->respite) {
        d->respite--;
    } else if (d->startled || (stands_out && (e.odds > d->threshold || (e.voice && d->hold)))) {
        d->hold = ++d->voiced < CONFIRMING ? FIRST_HOLD : HOLD;
    } else if (stands_out && e.odds > d->threshold - SUSPICION) {
        d->dip = DIP;
    }
    if (e.voice) learn_talk(d, e.level_db, choosy && d->hold);
    if (d->sound_goes_on) d->sound_goes_on = e.voice ? LULL : d->sound_goes_on - 1;

    if (d->hold && ++d->ducked_for > LONGEST_DUCK)
        d->hold = 0, d->respite = RESPITE, d->sound_goes_on = LULL;
    if (!d->hold) d->ducked_for = d->voiced = 0;
    return d->hold ? DUCKED_GAIN : d->dip ? DIPPED_GAIN : 1;
}
