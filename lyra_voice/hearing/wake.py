"""A wake word, spotted by microWakeWord for a small fraction of what recognition costs."""

from lyra_voice.core.sound import Samples, to_pcm

_DEAF_FRAMES = 100  # one saying of the word is reported on many frames


class WakeWord:
    def __init__(self, model: str) -> None:
        from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

        self._model = MicroWakeWord.from_builtin(Model(model))
        self._features = MicroWakeWordFeatures()
        self._deaf_for = 0

    def heard_in(self, frame: Samples) -> bool:
        features = self._features.process_streaming(to_pcm(frame))
        verdicts = [self._model.process_streaming(window) for window in features]
        self._deaf_for = max(self._deaf_for - 1, 0)
        if self._deaf_for or not any(verdicts):
            return False
        self._deaf_for = _DEAF_FRAMES
        return True
