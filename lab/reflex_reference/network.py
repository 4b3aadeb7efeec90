"""As network.c. The last axis is a batch, and `xp` may be JAX's numpy: the fit uses it too."""

import numpy as np

BANDS, BAND_FEATURES, FRAME_FEATURES = 16, 11, 13
BAND_INPUTS, BAND_STATE, FRAME_INPUTS, FRAME_STATE = 12, 8, 24, 24

SHAPES = {
    "band_in": (BAND_FEATURES, BAND_INPUTS),
    "band_in_bias": (BAND_INPUTS, BANDS),
    "band_gate": (BAND_INPUTS + BAND_STATE, 2 * BAND_STATE),
    "band_gate_bias": (2 * BAND_STATE,),
    "frame_in": (BAND_STATE * BANDS + FRAME_FEATURES, FRAME_INPUTS),
    "frame_in_bias": (FRAME_INPUTS,),
    "frame_gate": (FRAME_INPUTS + FRAME_STATE, 2 * FRAME_STATE),
    "frame_gate_bias": (2 * FRAME_STATE,),
    "out": (FRAME_STATE, BANDS + 1),
    "out_bias": (BANDS + 1,),
    "band_out": (BAND_STATE,),
}


def pack(weights):
    return np.concatenate([np.ravel(weights[name]) for name in SHAPES]).astype(np.float32)


def unpack(packed):
    parts = np.split(packed, np.cumsum([np.prod(shape) for shape in SHAPES.values()])[:-1])
    return {name: part.reshape(SHAPES[name]) for name, part in zip(SHAPES, parts, strict=True)}


def at_rest(batch):
    return np.zeros((BAND_STATE, BANDS, batch), "f4"), np.zeros((FRAME_STATE, batch), "f4")


def step(w, state, features, xp=np):
    """Returns the new state, then the log odds of a voice's share in each band, and of a voice."""

    def layer(name, *inputs):
        sums = xp.tensordot(w[name].T, xp.concatenate(inputs), 1)
        bias = w[f"{name}_bias"]
        return sums + bias.reshape(bias.shape + (1,) * (sums.ndim - bias.ndim))

    def moved(state, gates):
        rate, goal = xp.split(gates * (1 / xp.sqrt(1 + gates * gates)), 2)
        return state + (0.5 + 0.5 * rate) * (goal - state)

    band, frame = state
    by_band = features[:-FRAME_FEATURES].reshape(BAND_FEATURES, BANDS, -1)
    band = moved(band, layer("band_gate", xp.maximum(layer("band_in", by_band), 0), band))
    across = layer("frame_in", band.reshape(BAND_STATE * BANDS, -1), features[-FRAME_FEATURES:])
    frame = moved(frame, layer("frame_gate", xp.maximum(across, 0), frame))
    out = layer("out", frame)
    return (band, frame), (out[:BANDS] + xp.tensordot(w["band_out"], band, 1), out[BANDS])
