/* What was played, carried from the playback clock to the capture clock.
 *
 * The echo canceller needs a reference whose delay stays put, so frames are handed over in order
 * and the timing of the two callbacks is ignored for as long as possible. There are two exceptions:
 *
 * - Capture finds nothing waiting. That frame has not been played, so its echo cannot have arrived
 *   either: silence is handed over, and the queue is one frame deeper from then on.
 * - Every frame of the last second waited too long, because playback runs fast or capture lost
 *   frames. The reference would end up arriving after its echo, so the queue is cut back.
 *
 * The two callbacks may run at once. Playback alone moves `written`, after it has stored the frame.
 */

enum { FRAMES_PER_SECOND = 100, PLAYED_FRAMES = 2 * FRAMES_PER_SECOND };

static const double LONGEST_WAIT = 2.5; /* frames */

typedef struct {
    float frames[PLAYED_FRAMES][2 * FRAME]; /* mid, and then side */
    double stamps[PLAYED_FRAMES], shortest_wait;
    _Atomic int64_t written;
    int64_t read;
} played_ring;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

void played_ring_put(played_ring *ring, const float *frame, double now) {
    int slot = ring->written % PLAYED_FRAMES;
    memcpy(ring->frames[slot], frame, sizeof ring->frames[slot]);
    ring->stamps[slot] = now;
    ring->written++;
}

void played_ring_take(played_ring *ring, float *frame, double now) {
    if (ring->read == ring->written) {
        memset(frame, 0, sizeof *ring->frames);
        return;
    }
    if (ring->written - ring->read >= PLAYED_FRAMES) ring->read = ring->written - 1;
    int slot = ring->read++ % PLAYED_FRAMES;
    memcpy(frame, ring->frames[slot], sizeof *ring->frames);
    ring->shortest_wait = fmin(ring->shortest_wait, (now - ring->stamps[slot]) * FRAMES_PER_SECOND);
    if (ring->read % FRAMES_PER_SECOND) return;
    if (ring->shortest_wait > LONGEST_WAIT) {
        int64_t surplus = (int64_t)ring->shortest_wait - 1, spare = ring->written - 1 - ring->read;
        if (spare > 0) ring->read += surplus < spare ? surplus : spare;
    }
    ring->shortest_wait = INFINITY;
}
