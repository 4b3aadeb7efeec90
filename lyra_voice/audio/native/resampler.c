/* Brings a device's 10 ms block to one frame at 16 kHz, with the filter that resample.py designs. */

typedef struct {
    const float *weights; /* `phases` rows of `taps` */
    float *history;       /* `taps` samples, and then the block */
    int block, phases, taps;
} resampler;

void resampler_start(resampler *r, const float *weights, float *history, int block, int phases,
                     int taps) {
    *r = (resampler){weights, history, block, phases, taps};
}

void resampler_run(resampler *r, const float *samples, int channels, float *frame) {
    float *mono = r->block == FRAME ? frame : make_room(r->history, r->taps + r->block, r->block);
    for (int n = 0; n < r->block; n++) {
        float sum = 0;
        for (int channel = 0; channel < channels; channel++) sum += samples[n * channels + channel];
        mono[n] = sum / channels;
    }
    for (int n = 0; r->block != FRAME && n < FRAME; n++)
        frame[n] = dot(r->weights + n % r->phases * r->taps, r->history + 1 + n * r->block / FRAME,
                       r->taps);
}
