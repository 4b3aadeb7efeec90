"""From files and streams to the loudspeaker's samples, through the real decoder and mixer."""

import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from lab.music import tones, write
from lab.processes import PATIENCE
from lab.servers import HANG, Reply, StandIn
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core import media
from lyra_voice.core.media import Mishap, Playing, Track
from lyra_voice.media import library, outlets
from lyra_voice.media.decoding import decoded
from lyra_voice.media.outlets import MixerOutlet
from lyra_voice.media.player import Player

RATE = 48_000


class Stereo:
    """A loudspeaker that waits for the decoder."""

    def __init__(self):
        self.link, self.bell = Link.create(), os.pipe()
        self.link.music_gain = 1_000_000
        self.engine = Engine(self.link, self.bell[1], Reflex(), RATE, RATE)
        self.outlet = MixerOutlet(self.link, RATE, lambda: True)
        self.player, self.mishaps = Player(self.outlet), []

    def listen(self, seconds=60):
        blocks, deadline = [], time.monotonic() + PATIENCE
        while len(blocks) < 100 * seconds and self.player.deck.state is not Playing.STOPPED:
            assert time.monotonic() < deadline
            self.mishaps += (n.mishap for n in self.player.advance(0) if hasattr(n, "mishap"))
            if self.outlet.is_running_dry:
                time.sleep(0.002)
            else:
                blocks.append(np.zeros((RATE // 100, 2), np.float32))
                self.engine.play(blocks[-1])
        return np.concatenate(blocks)

    def play(self, *tracks, seconds=60):
        self.player.obey(media.Play(tracks), 0)
        return self.listen(seconds)


@pytest.fixture
def stereo():
    yield (stereo := Stereo())
    stereo.outlet.clear()
    for descriptor in (*stereo.bell, stereo.link.descriptor):
        os.close(descriptor)


def pitches(sound):
    return list(np.abs(np.fft.rfft(sound, RATE, axis=0)).argmax(axis=0))


@pytest.mark.parametrize(
    ("ending", "rate", "hertz"),
    [
        ("mp3", 44_100, (440, 9000)),
        ("mp3", 8000, (440,)),
        ("flac", 96_000, (440, 19_000)),
        ("ogg", 22_050, (440, 660)),
        ("opus", 48_000, (440,)),
        ("m4a", 44_100, (440, 660)),
        ("aac", 32_000, (440,)),
        ("wav", 8000, (440, 660)),
    ],
)
def test_every_format_keeps_its_pitch_level_and_sides(stereo, tmp_path, ending, rate, hertz):
    path = write(tmp_path / f"a: b.{ending}", tones(1, rate, *hertz), rate)
    sound = stereo.play(Track(str(path), "tone"))
    assert 1 <= len(sound) / RATE < 1.1
    assert pitches(sound) == [hertz[0], hertz[-1]]
    assert sound[RATE // 4 : -RATE // 4].std(axis=0) == pytest.approx(0.21, abs=0.02)


def test_decoding_starts_no_threads_of_its_own(tmp_path):
    path = write(tmp_path / "a.flac", tones(1, 44_100, 440), 44_100)
    before = set(Path("/proc/self/task").iterdir())
    assert not [
        _ for _ in decoded(str(path), RATE) if set(Path("/proc/self/task").iterdir()) - before
    ]


def test_neither_a_pause_nor_a_change_of_track_clicks_or_loses_sound(stereo, tmp_path):
    track = Track(str(write(tmp_path / "a.wav", tones(2, RATE, 100), RATE)), "tone")
    pieces = [stereo.play(track, track, seconds=0.5)]
    stereo.player.obey(media.Switch(Playing.PAUSED), 0)
    pieces.append(stereo.listen(1))
    stereo.player.obey(media.Switch(Playing.PLAYING), 0)
    sound = np.concatenate([*pieces, stereo.listen()])[:, 0]
    assert not pieces[1][RATE // 100 :].any()
    assert len(sound) / RATE == pytest.approx(5, abs=0.03)
    assert np.abs(np.diff(sound)).max() < 0.005


@pytest.mark.parametrize("kind", ["white", "pink", "brown", "rain", "waves"])
def test_a_generated_sound_goes_on_and_never_repeats(stereo, kind):
    first, second = stereo.play(Track(media.NOISE + kind, kind), seconds=2).reshape(2, -1)
    assert 0.02 < second.std() < 0.2
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.2


def test_a_stream_that_drops_is_joined_again_and_given_up_in_the_end(stereo, tmp_path, monkeypatch):
    monkeypatch.setattr(outlets, "_RETRY_SECONDS", (0, 0, 0))
    songs = [write(tmp_path / f"{n}.mp3", tones(3, RATE, n), RATE).read_bytes() for n in (440, 660)]
    replies = iter([Reply([songs[0]]), Reply([], 503), Reply([songs[1]])])

    def answer(request):
        if request.path == "/listen.pls":
            return Reply([f"[playlist]\r\nFile1={server.url}/live\r\n".encode()])
        return next(replies, Reply([], 404))

    with StandIn(answer) as server:
        station = Track(f"{server.url}/listen.pls", "Radio", live=True)
        sound = stereo.play(station)
        assert (pitches(sound[:RATE]), pitches(sound[-RATE:])) == ([440, 440], [660, 660])
        stereo.play(station)
    assert stereo.mishaps == [Mishap.LOST, Mishap.UNREACHABLE]


def test_a_station_is_left_when_it_is_paused(stereo, tmp_path):
    song = write(tmp_path / "a.mp3", tones(12, 8000, 440), 8000).read_bytes()
    with StandIn(lambda _: Reply([song * 8, HANG])) as server:
        stereo.play(Track(server.url, "Radio", live=True), seconds=0.1)
        stereo.player.obey(media.Switch(Playing.PAUSED), 0)
        assert server.hung_up.wait(PATIENCE)


def test_no_file_in_the_folder_can_reach_the_network(stereo, tmp_path):
    with StandIn(lambda _: {}) as server:
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{server.url}/a.ts\n#EXT-X-ENDLIST\n"
        for name in ("song.mp3", "list.m3u8"):
            (tmp_path / name).write_text(hls)
        (contents,) = library.Library(tmp_path, tmp_path / "index").read(threading.Event())
        stereo.play(*contents.tracks)
    assert (server.requests, contents.playlists) == ([], {})
    assert stereo.mishaps == [Mishap.UNPLAYABLE]


def test_live_hls_that_runs_out_has_dropped(stereo, tmp_path, monkeypatch):
    monkeypatch.setattr(outlets, "_RETRY_SECONDS", (0,))
    piece = write(tmp_path / "a.aac", tones(1, RATE, 440), RATE).read_bytes()
    live = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:1\n#EXTINF:1,\na.aac\n"
    bodies = {"/live.m3u8": iter([live]), "/a.aac": iter([piece])}

    def answer(request):
        body = next(bodies[request.path], None)
        return Reply([body], headers={"Content-Length": str(len(body))}) if body else Reply([], 404)

    with StandIn(answer) as server:
        stereo.play(Track(f"{server.url}/live.m3u8", "Radio", live=True))
    assert stereo.mishaps == [Mishap.LOST]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vlc.m3u8", "#EXTM3U\n#EXTINF:1,Zoë\nZo%C3%AB%20b.wav\n100%25.wav\n"),
        ("plain.m3u", "Zoë b.wav\n100%.wav"),
        ("a.pls", "[playlist]\nFile1=Zoë b.wav\nTitle1=x/100%.wav\nFile2=D:\\100%.wav\n"),
    ],
)
def test_playlists_are_read_as_players_save_them_and_links_not_in_circles(tmp_path, name, text):
    for file in ("Zoë b.wav", "100%.wav"):
        (tmp_path / file).touch()
    (tmp_path / name).write_text(text)
    (tmp_path / "again").symlink_to(tmp_path)
    (tmp_path / "knot").symlink_to(tmp_path / "knot")
    (contents,) = library.Library(tmp_path, tmp_path / "index").read(threading.Event())
    (listed,) = contents.playlists.values()
    assert ([track.title for track in listed], len(contents.tracks)) == (["Zoë b", "100%"], 2)


def test_a_large_folder_is_offered_by_name_at_once_and_its_tags_are_read_only_once(tmp_path):
    song = write(tmp_path / "music/0.flac", tones(0.1, 8000, 440), 8000, title="Tagged")
    for n in range(1, 120):
        song.with_stem(str(n)).hardlink_to(song)

    def first_titles():
        reader = library.Library(song.parent, tmp_path / "index")
        return [(c.tracks[0].title, reader.files_read) for c in reader.read(threading.Event())]

    assert first_titles() == [("0", 0), ("Tagged", 120)]
    assert first_titles() == [("Tagged", 120)]
    (tmp_path / "index").write_text('{"torn')
    assert first_titles() == [("0", 0), ("Tagged", 120)]
