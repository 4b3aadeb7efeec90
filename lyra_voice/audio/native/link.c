/* This end of the memory that is shared with the daemon. link.py lays it out, and says what each
 * field means. A writer stores the data before it moves its counter. */

enum { HEARD_FRAMES = 3000, SPEECH_SAMPLES = 1 << 18, MUSIC_SAMPLES = 1 << 18 };

typedef struct {
    float samples[FRAME], played[FRAME];
    bool echoing, voice, ducked, startled;
} heard_frame;

typedef struct {
    _Atomic int64_t frames_written, speech_read, music_read, dropouts, blocks_played;
    _Atomic int64_t last_live_frame, owes_output;
    _Atomic int64_t frames_read, speech_written, speech_discarded;
    _Atomic int64_t music_written, music_discarded, music_held, music_gain;
    _Atomic int64_t wary, thinking, at_rest, muted, insistent;
    heard_frame frames[HEARD_FRAMES];
    float speech[SPEECH_SAMPLES], music[MUSIC_SAMPLES][2];
} shared_link;

/* Fills `block` with the speech before position `limit`, then with silence. */
static void take_speech(shared_link *link, float *block, int length, int64_t limit) {
    int64_t read = link->speech_read;
    int count = limit - read < length ? limit - read : length;
    for (int n = 0; n < count; n++) block[n] = link->speech[(uint64_t)(read + n) % SPEECH_SAMPLES];
    memset(block + count, 0, (length - count) * sizeof *block);
    link->speech_read = read + count;
}
