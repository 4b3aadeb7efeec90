/* What the sound server plays for every program, as a second reference.
 *
 * It holds Lyra's own sound too, but comes later and less evenly than the mixer's, and from the
 * wrong speaker once the user picks another. So it is used only while another program sounds, and
 * by a reflex of its own, since the echo's delay differs.
 */

enum { /* in frames */
    OWN_LATENCY = 100, /* the most that Lyra's own sound may take to come round */
    PAUSE = 500,       /* of the other program, after which it has finished */
    ASTRAY = 60,       /* of Lyra's own sound that never came round */
};

typedef struct {
    reflex *reflex;
    float least_power;
    int quiet_for, own_quiet_for;
    _Atomic int unheard_for;
    bool in_use;
    played_ring played;
} monitor;

void monitor_start(monitor *m, reflex *reflex, float least_power) {
    m->reflex = reflex, m->least_power = least_power;
}

/* From a thread of its own. False, once, if this is not the speaker that Lyra uses. */
bool monitor_put(monitor *m, const float stereo[FRAME][2]) {
    float frame[2 * FRAME];
    for (int n = 0; n < FRAME; n++) {
        frame[n] = (stereo[n][0] + stereo[n][1]) / 2;
        frame[FRAME + n] = (stereo[n][0] - stereo[n][1]) / 2;
    }
    played_ring_put(&m->played, frame, seconds());
    if (m->unheard_for < 2 * OWN_LATENCY) return true;
    m->unheard_for = 0;
    return false;
}

/* Whether another program sounds. If so, the monitor's frame takes the place of Lyra's own. */
static bool monitor_take(monitor *m, float *played) {
    float frame[2 * FRAME];
    played_ring_take(&m->played, frame, seconds());
    bool sounds = dot(frame, frame, FRAME) > m->least_power * FRAME;
    bool own_sounds = dot(played, played, FRAME) > m->least_power * FRAME;
    m->quiet_for = sounds ? 0 : m->quiet_for + (m->quiet_for < PAUSE);
    m->own_quiet_for = own_sounds ? 0 : m->own_quiet_for + (m->own_quiet_for < OWN_LATENCY);
    m->unheard_for = sounds ? 0 : m->unheard_for + (own_sounds && m->unheard_for < PAUSE);
    if (sounds && m->own_quiet_for == OWN_LATENCY) m->in_use = true;
    if (m->quiet_for == PAUSE || m->unheard_for >= ASTRAY) m->in_use = false;
    if (m->in_use) memcpy(played, frame, sizeof frame);
    return m->in_use;
}
