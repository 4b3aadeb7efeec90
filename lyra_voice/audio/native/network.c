/* From the features to the odds of a voice, and to the share of each band that is that voice.
 *
 * Two small recurrent layers. The first is run on each band with the same weights, which leaves it
 * little room to learn one device by heart. The second looks across the bands.
 * `python -m bench.audio.reflex_fit` fits the weights.
 */

enum { BAND_INPUTS = 12, BAND_STATE = 8, FRAME_INPUTS = 24, FRAME_STATE = 24 };

/* Each matrix has a row for each input. A gate's first half says how far the state moves, and its
 * second half where to. */
typedef struct {
    float band_in[BAND_FEATURES][BAND_INPUTS], band_in_bias[BAND_INPUTS][BANDS];
    float band_gate[BAND_INPUTS + BAND_STATE][2 * BAND_STATE], band_gate_bias[2 * BAND_STATE];
    float frame_in[BAND_STATE * BANDS + FRAME_FEATURES][FRAME_INPUTS], frame_in_bias[FRAME_INPUTS];
    float frame_gate[FRAME_INPUTS + FRAME_STATE][2 * FRAME_STATE], frame_gate_bias[2 * FRAME_STATE];
    float out[FRAME_STATE][BANDS + 1], out_bias[BANDS + 1], band_out[BAND_STATE];
} network_weights;

typedef struct {
    float odds; /* their logarithm */
    float shares[BANDS];

    network_weights weights;
    float band[BAND_INPUTS + BAND_STATE][BANDS], frame[FRAME_INPUTS + FRAME_STATE];
} network;

static inline float logistic(float x) { return 1 / (1 + expf(-x)); }
static inline float squashed(float x) { return x / sqrtf(1 + x * x); }

/* Adds `in` times `matrix` to `out`. */
static inline void accumulate(float *restrict out, int outputs, const float *in, int inputs,
                              const float *matrix) {
    for (int i = 0; i < inputs; i++)
        for (int o = 0; o < outputs; o++) out[o] += in[i] * matrix[i * outputs + o];
}

/* The same for one column of a matrix, in every band. */
static inline void accumulate_bands(float *restrict out, const float *in, int inputs,
                                    const float *column, int stride) {
    for (int i = 0; i < inputs; i++)
        for (int b = 0; b < BANDS; b++) out[b] += in[i * BANDS + b] * column[i * stride];
}

static void rectify(float *values, int count) {
    for (int i = 0; i < count; i++) values[i] = most(values[i], 0);
}

static void move_state(float *restrict state, const float *gates, int count) {
    for (int i = 0; i < count; i++)
        follow(&state[i], squashed(gates[count + i]), 0.5f + 0.5f * squashed(gates[i]));
}

static void network_run(network *n, const features *in) {
    const network_weights *w = &n->weights;
    float *band = (float *)n->band, *band_state = band + BAND_INPUTS * BANDS;
    memcpy(band, w->band_in_bias, sizeof w->band_in_bias);
    for (int o = 0; o < BAND_INPUTS; o++)
        accumulate_bands(band + o * BANDS, (const float *)in->bands, BAND_FEATURES,
                         (const float *)w->band_in + o, BAND_INPUTS);
    rectify(band, BAND_INPUTS * BANDS);
    float band_gates[2 * BAND_STATE * BANDS];
    for (int o = 0; o < 2 * BAND_STATE; o++) {
        for (int b = 0; b < BANDS; b++) band_gates[o * BANDS + b] = w->band_gate_bias[o];
        accumulate_bands(band_gates + o * BANDS, band, BAND_INPUTS + BAND_STATE,
                         (const float *)w->band_gate + o, 2 * BAND_STATE);
    }
    move_state(band_state, band_gates, BAND_STATE * BANDS);

    float *frame_state = n->frame + FRAME_INPUTS, gates[2 * FRAME_STATE], out[BANDS + 1];
    const float *frame_in = (const float *)w->frame_in;
    memcpy(n->frame, w->frame_in_bias, sizeof w->frame_in_bias);
    accumulate(n->frame, FRAME_INPUTS, band_state, BAND_STATE * BANDS, frame_in);
    accumulate(n->frame, FRAME_INPUTS, in->frame, FRAME_FEATURES,
               frame_in + BAND_STATE * BANDS * FRAME_INPUTS);
    rectify(n->frame, FRAME_INPUTS);
    memcpy(gates, w->frame_gate_bias, sizeof gates);
    accumulate(gates, 2 * FRAME_STATE, n->frame, FRAME_INPUTS + FRAME_STATE,
               (const float *)w->frame_gate);
    move_state(frame_state, gates, FRAME_STATE);

    memcpy(out, w->out_bias, sizeof out);
    accumulate(out, BANDS + 1, frame_state, FRAME_STATE, (const float *)w->out);
    accumulate_bands(out, band_state, BAND_STATE, w->band_out, 1);
    for (int b = 0; b < BANDS; b++) n->shares[b] = logistic(out[b]);
    n->odds = out[BANDS];
}
