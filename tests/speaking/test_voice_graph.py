from lyra_voice import Config
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.speaking import voice_graph


def test_a_voices_parts_are_kept_and_made_again_if_damaged(tmp_path, monkeypatch):
    voice = ensure_voice(Config().speaking.voice)
    monkeypatch.setattr(voice_graph, "models_dir", lambda: tmp_path / "models")
    voice_graph.load(voice, 1)
    first, *_ = sorted(tmp_path.rglob("*.onnx"))
    first.write_bytes(b"damaged")
    assert voice_graph.load(voice, 1)[1]
    monkeypatch.delattr(voice_graph, "_split")
    assert voice_graph.load(voice, 1)[1]
