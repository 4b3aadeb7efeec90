"""Asking for music, through the real language layer, mind, library and player."""

from contextlib import closing

import pytest

from lab.music import tones, write
from lab.servers import StandIn, dead_address
from lyra_voice import Config
from lyra_voice.adapters.store.database import Database
from tests.support.household import Household, household
from tests.support.languages import speaking


@pytest.fixture
def home(tmp_path, folder):
    with dead_address() as url, closing(Database(tmp_path)) as database:
        stations = {"Radio 4": f"{url}/four", "Jazz FM": f"{url}/jazz"}
        config = Config(media={"folder": str(folder), "stations": stations})
        home = Household(config, database, "2027-03-01T09:00:00")
        home.lyra.jukebox.wait_for_the_folder()
        yield home


def on(home):
    """The title that is playing, or else the state."""
    last = [event for event in home.events if event["event"] == "media"][-1]
    return last["title"] if last["state"] == "playing" else last["state"]


def test_music_is_found_by_any_of_its_names_even_if_misheard(home):
    beatles, jazz = {"Yesterday", "Ticket to Ride"}, {"So What", "Blue in Green"}
    wanted = {
        "play yesterday": {"Yesterday"},
        "play ticket to ride by the beatles": {"Ticket to Ride"},
        "could you put on some jazz please": jazz,
        "play the beetles": beatles,
        "I'd like to listen to miles davies": jazz,
        "play the album kind of blue": {"So What"},
        "play bohemian rap city": {"Bohemian Rhapsody (Remastered 2011)"},
        "play something by beyonce": {"Halo"},
        "play stop by the spice girls": {"Stop"},
        "play my dinner party playlist": {"Halo"},
        "play sweet walls": {"setuniman sweet waltz"},
        "put radio four on": {"Radio 4"},
        "put some jazz music on": jazz,
        "radio on": {"Radio 4"},
        "I don't mind, play some jazz": jazz,
        "radio four please": {"Radio 4"},
        "why don't you play halo": {"Halo"},
        "play jazz FM": {"Jazz FM"},
        "play the sound of rain": {"rain"},
        "play white noise": {"white noise"},
    }
    for request, titles in wanted.items():
        home.ask(request)
        assert on(home) in titles, request
    assert home.ask("play Nirvana") == "I can't find nirvana in your music."
    for request in ("don't play the beatles", "don't put the beatles on", "never play halo again"):
        home.ask(request)
        assert on(home) == "white noise", request
    assert home.ask("what stations do you have") == "You could ask for Radio 4 or Jazz FM."
    assert "Dinner Party" in home.ask("what music have you got")


def test_the_controls(home):
    steps = [
        ("play the album help", "Yesterday"),
        ("next", "Ticket to Ride"),
        ("go back", "Yesterday"),
        ("set a timer for five minutes", "Yesterday"),
        ("pause", "paused"),
        ("resume", "Yesterday"),
        ("pause the music", "paused"),
        ("carry on", "Yesterday"),
        ("skip this one", "Ticket to Ride"),
        ("stop", "stopped"),
        ("put the music back on", "Ticket to Ride"),
        ("turn that racket off", "stopped"),
        ("play yesterday", "Yesterday"),
        ("stop playing yesterday", "stopped"),
    ]
    for request, title in steps:
        home.ask(request)
        assert on(home) == title, request
    home.ask("play halo")
    assert home.ask("what's this?") == home.ask("what's the song") == "This is Halo, by Beyoncé."
    assert home.ask("stop in ten minutes") == "I'll stop it in 10 minutes."
    assert home.ask("play a game with me") == "I can only play music and radio."


def test_music_is_not_the_rain_that_was_on_last(home):
    for request in ("play rain", "pause", "play music"):
        home.ask(request)
    assert on(home) not in ("rain", "paused")


def test_a_song_on_repeat_holds_the_queue_up_and_does_not_lose_it(home):
    home.ask("play the album help")
    home.ask("repeat this song")
    for _ in range(2):
        home.jump(61)
        assert on(home) == "Yesterday"
    home.ask("next")
    assert on(home) == "Ticket to Ride"


def test_an_album_on_two_discs_is_one(talk, tmp_path):
    for disc in ("CD1", "CD2"):
        path = tmp_path / f"music/Floyd/{disc}/1.flac"
        write(path, 0 * tones(5, 8000, 440), 8000, title=disc, album="The Wall")
    events = talk((0, "Lyra, play The Wall"), until=20, settings=[f"media.folder={tmp_path}/music"])
    assert [e["title"] for e in events.of("media") if e["state"] == "playing"] == ["CD1", "CD2"]


def test_a_playlist_from_windows_plays_in_order_and_ends(home):
    home.ask("play dinner party")
    for title in ("Yesterday", "stopped"):
        home.jump(61)
        assert on(home) == title


def test_the_sleep_timer_outlasts_the_queue(home):
    assert "20 minutes" in home.ask("play halo for twenty minutes")
    home.jump(19 * 60)
    assert on(home) == "Halo"
    home.jump(61)
    assert on(home) == "stopped"


def test_a_sleep_timer_may_come_first_and_never_rings(home):
    assert "Nothing is playing yet" in home.ask("put a sleep timer on for ten minutes")
    home.ask("play rain")
    assert "15 minutes" in home.ask("add five minutes to the sleep timer")
    assert "15 minutes" in home.ask("how long is left on the sleep timer")
    assert home.ask("turn off in half an hour") == "I'll stop it in 30 minutes."
    assert "stop it" in home.ask("set a timer for ten minutes called sleep")
    home.jump(601)
    assert (on(home), home.of("ring", "kind")) == ("stopped", [])


@pytest.mark.parametrize("request_", ["play jazz FM", "keep playing"])
def test_music_that_is_asked_for_over_an_alarms_outlasts_the_alarm(home, request_):
    home.ask("wake me at 9:01 with radio four")
    home.jump(60)
    home.ask(request_)
    assert not home.conductor.state.timekeeping.ring
    home.jump(3600)
    assert on(home) != "stopped"


def test_an_alarms_station_does_not_play_on_for_ever_once_a_timer_joins_it(home):
    home.ask("wake me at 9:01 with radio four")
    home.ask("set a timer for 70 seconds")
    home.jump(60)
    assert on(home) == "Radio 4"
    home.jump(15)
    assert on(home) == "stopped"


def test_stop_goes_to_a_ring_then_a_reply_then_the_music(talk):
    lines = [
        (0, "Lyra, play rain"),
        (5, "Lyra, set a timer for ten seconds"),
        (17, "Lyra, stop"),
        (30, "Lyra, help"),
        (31, "Lyra, stop"),
        (40, "Lyra, stop"),
    ]
    events = talk(*lines, until=60)
    assert [(e["state"], e["t"] >= 40) for e in events.of("media")] == [
        ("playing", False),
        ("stopped", True),
    ]
    assert max(e["t"] for e in events.of("closure")) < 32


def test_music_and_voice_have_their_own_volumes(home):
    home.ask("play rain")
    home.ask("turn it up")
    assert home.conductor.state.media.volume == 65
    assert "50%" in home.ask("speak more quietly")
    home.ask("pause")
    assert "30%" in home.ask("turn it down")
    assert home.conductor.state.media.volume == 65


def test_an_alarm_wakes_to_music_and_rings_if_that_is_gone(talk, tmp_path):
    song = write(tmp_path / "music/Morning Mood.flac", 0 * tones(300, 8000, 440), 8000)
    settings = [f"media.folder={song.parent}"]
    first = talk(
        (0, "Lyra, wake me at 9:01 every day with Morning Mood"),
        (90, "Lyra, stop"),
        until=120,
        settings=settings,
    )
    assert [(e["state"], round(e["t"])) for e in first.of("media")] == [
        ("playing", 60),
        ("stopped", 90),
    ]
    assert len(first.of("ring")) == len(first.said) == 1
    song.write_bytes(b"no longer music")
    second = talk(until=65, start="2027-03-02T09:00:00", settings=settings)
    assert "alarm" in second.said[0]


def test_a_broken_file_is_skipped_with_a_word_and_tags_are_only_text(talk, tmp_path):
    title = "{name} <b>%s</b>\x1b[2J"
    write(tmp_path / "music/Mix/2.flac", 0 * tones(60, 8000, 440), 8000, title=title)
    (tmp_path / "music/Mix/1 torn.mp3").write_bytes(bytes(5000))
    lines = (0, "Lyra, play the mix folder"), (20, "Lyra, what's this?")
    events = talk(*lines, settings=[f"media.folder={tmp_path}/music"])
    assert events.said[1:] == [
        "I can't play 1 torn, so I've skipped it.",
        "This is {name} <b>%s</b> [2J.",
    ]


def test_it_says_what_is_lacking(talk, tmp_path):
    assert "no music yet" in talk((0, "Lyra, play some music")).said[0]
    with dead_address() as url, closing(Database(tmp_path)) as database:
        config = Config(media={"folder": f"{tmp_path}/gone", "stations": {"Unasked": url}})
        home = Household(config, database, "2027-03-01T09:00:00")
        home.lyra.jukebox.wait_for_the_folder()
        assert home.ask("play some music") == "I can't find any music in your music folder."
    assert "Correct media.folder" in home.of("error", "message")[0]


def test_music_that_home_assistant_plays_is_stopped_and_turned_there(tmp_path):
    done = {"response": {"response_type": "action_done", "speech": {"plain": {"speech": "OK"}}}}
    with StandIn(lambda _: done) as server:
        settings = f"home_assistant.url={server.url}", "home_assistant.token=secret"
        with household(tmp_path, *settings) as home:
            for request in ("play Abba", "turn it up", "stop", "play rain", "stop"):
                home.ask(request)
    told = [request.json["text"] for request in server.requests if request.json]
    assert told == ["play Abba", "turn the volume up", "pause the music"]
    assert home.of("media", "state") == ["playing", "stopped"]


@pytest.mark.parametrize(
    ("language", "request_", "seconds", "title"),
    [
        ("en", "in ten minutes, play rain", 600, "rain"),
        ("en", "play halo in ten minutes", 600, "Halo"),
        ("en", "play ticket to ride at ten past nine", 600, "Ticket to Ride"),
        ("de", "spiel in zehn Minuten Regen", 600, "Regen"),
        ("de", "spiel um halb zehn weißes Rauschen", 1800, "weißes Rauschen"),
        ("de", "jeden Morgen um halb zehn spiel Regen", 1800, "Regen"),
        ("fr", "dans dix minutes mets de la pluie", 600, "le bruit de la pluie"),
    ],
)
def test_music_for_later_starts_then(tmp_path, folder, language, request_, seconds, title):
    with household(tmp_path, f"media.folder={folder}", speaking(language)) as home:
        home.lyra.jukebox.wait_for_the_folder()
        home.ask(request_)
        home.jump(seconds - 30)
        assert not home.of("media", "state")
        home.jump(40)
        assert on(home) == title


def test_a_time_in_a_title_is_no_time(tmp_path):
    titles = ("Live at Five", "Gone in 60 Seconds", "Dance for Ten Minutes")
    for title in titles:
        write(tmp_path / "music" / f"{title}.flac", 0 * tones(60, 8000, 440), 8000, title=title)
    with household(tmp_path / "state", f"media.folder={tmp_path / 'music'}") as home:
        home.lyra.jukebox.wait_for_the_folder()
        for title in titles:
            assert home.ask(f"let's listen to {title.lower()}") == f"Playing {title}."


@pytest.mark.parametrize(
    ("language", "request_"),
    [
        ("en", "put some rain on for twenty minutes"),
        ("en", "let's have white noise for twenty minutes"),
        ("de", "spiel Regen für zwanzig Minuten"),
        ("fr", "joue le bruit de la pluie pendant vingt minutes"),
    ],
)
def test_a_noise_for_a_while_ends(tmp_path, language, request_):
    with household(tmp_path, speaking(language)) as home:
        assert "20" in home.ask(request_)
        assert home.of("media", "state")[-1] == "playing"
        assert not home.conductor.state.timers


@pytest.mark.parametrize(
    "request_",
    [
        "tell everyone that we leave at five",
        "tell everyone dinner is in ten minutes",
        "play rain at 20 percent",
        "play Gone in 60 Seconds",
        "play Around the World in 80 Days",
    ],
)
def test_a_message_a_level_or_the_homes_title_puts_nothing_off(tmp_path, request_):
    token = "home_assistant.token=unused"
    with dead_address() as url, household(tmp_path, f"home_assistant.url={url}", token) as home:
        assert not home.ask(request_).endswith("?")
        assert not home.conductor.state.timers
