"""What can be done about the music that is on. Most of it is heard at once, and needs no words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from lyra_voice.skill import Act, Plan, Request, Wanted, World, asking, media, refusing, saying
from lyra_voice.skills import voice
from lyra_voice.skills.media import choosing

_STEP, _LEAST = 15, 5  # percent
_Control = Callable[[Request, World], Plan]


def _with_a_track(control: _Control) -> _Control:
    @wraps(control)
    def guarded(request: Request, world: World) -> Plan:
        return control(request, world) if world.media.deck.track else refusing("media.nothing")

    return guarded


def _ordering(*orders: media.Order) -> Plan:
    return Plan(orders=orders)


@_with_a_track
def pause(_request: Request, _world: World) -> Plan:
    return _ordering(media.Switch(media.Playing.PAUSED))


@_with_a_track
def stop(_request: Request, _world: World) -> Plan:
    return _ordering(media.Switch(media.Playing.STOPPED))


def resume(request: Request, world: World) -> Plan:
    if not world.media.deck.track:
        return choosing.play(Request(request.intent), world)
    return _ordering(media.Switch(media.Playing.PLAYING))


def hush(request: Request, world: World) -> Plan | None:
    """A bare "stop" or "pause", once there is no reply for it to end."""
    is_free = not (world.speaking or world.working)
    if request.intent != "control.stop" or not (is_free and world.media.playing):
        return None
    pauses = re.search(choosing.words_of(world)["pausing"], " ".join(request.words))
    return (pause if pauses else stop)(request, world)


def go_on(request: Request, world: World) -> Plan | None:
    return resume(request, world) if world.media.deck.track and not world.media.playing else None


@_with_a_track
def skip(_request: Request, world: World) -> Plan:
    """After the last that was asked for, it goes on to anything else."""
    deck, catalogue = world.media.deck, world.media.catalogue
    assert deck.track
    if deck.to_come or deck.repeats:
        return _ordering(media.Skip())
    if catalogue and deck.track in catalogue.stations:
        return _next_station(catalogue.stations, deck.track)
    others = [track for track in catalogue.tracks if track is not deck.track] if catalogue else []
    return (
        _ordering(media.Play(others, shuffled=True)) if others else refusing("media.nothing_else")
    )


@_with_a_track
def go_back(_request: Request, _world: World) -> Plan:
    return _ordering(media.Skip(-1))


@_with_a_track
def restart(_request: Request, _world: World) -> Plan:
    return _ordering(media.Skip(0))


def _next_station(stations: Sequence[media.Track], this: media.Track) -> Plan:
    if len(stations) == 1:
        return refusing("media.nothing_else")
    station = stations[(stations.index(this) + 1) % len(stations)]
    return replace(saying("media.playing", name=station.title), orders=(media.Play((station,)),))


def shuffle(request: Request, world: World) -> Plan:
    to = request.slots.get("to", "on")
    if to == "on" and not world.media.playing:
        return choosing.play(Request(request.intent), world)
    return replace(saying(f"media.shuffle.{to}"), orders=(media.Shuffle(to == "on"),))


@_with_a_track
def repeat(request: Request, _world: World) -> Plan:
    to = request.slots.get("to", "on")
    order = media.Repeat(to == "on", just_this=request.slots.get("what") == "track")
    return replace(saying(f"media.repeat.{to}"), orders=(order,))


def sleep(request: Request, world: World) -> Plan:
    """It may be set before the music is chosen. It never rings."""
    to, ends = request.slots.get("to"), world.media.deck.sleeps_at
    left = max(round(ends - world.now.elapsed), 1) if ends else 0
    if to == "off" or (to == "tell" and not left):
        return replace(saying("media.stays_awake"), orders=(media.Sleep(None),))
    phrase = "media.sleeps" if world.media.playing else "media.will_sleep"
    if to == "tell":
        return saying(phrase, seconds=_roughly(left))
    if not request.seconds:
        return asking(Wanted.LENGTH, request, "media.how_long")
    seconds = request.seconds + (_roughly(left) if to == "more" else 0)
    return replace(saying(phrase, seconds=seconds), orders=(media.Sleep(seconds),))


def _roughly(seconds: int) -> int:
    return 60 * round(seconds / 60) or seconds


def tell(request: Request, world: World) -> Plan:
    if "about" in request.slots:
        return choosing.suggest(request.slots["about"], world)
    deck = world.media.deck
    if not (track := deck.track) or deck.state is media.Playing.STOPPED:
        return saying("media.nothing")
    values = {"name": track.title, "artist": track.artist, "album": track.album}
    say = [Act("media.this_is_by" if track.artist else "media.this_is", values)]
    if track.album and re.search(choosing.words_of(world)["sorts"]["album"], request.sentence):
        say.append(Act("media.from_album", values))
    return Plan(say=tuple(say))


def turn(request: Request, world: World) -> Plan:
    now = world.media.volume
    usual = round(100 * world.config.media.volume)
    dial = voice.Dial("volume", least=_LEAST, most=100, step=_STEP)
    wanted = usual if request.slots.get("change") == "normal" else dial.wanted(request, now, world)
    least = 0 if request.number == 0 else min(_LEAST, now)
    percent = now if wanted is None else min(max(wanted, least), 100)
    is_heard = world.media.playing and percent != now
    plan = Plan() if is_heard else saying("media.volume", percent=percent)
    return replace(plan, keep=(media.volume_record(percent, world.user),) * (percent != now))
