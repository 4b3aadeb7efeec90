"""Whose a request is: Lyra's own player's, Home Assistant's, or the voice's.

"Turn it up" goes to what is sounding: a ring first, then a reply, then the music.
"""

import re
from dataclasses import replace

from lyra_voice.skill import Naming, Request, Trait, World, media, own_sentence
from lyra_voice.skills.media import choosing

_EXACT, _LOOSE = 0.97, 0.9  # of the recogniser's confidence
_SURE_NAME = 0.85
_BY_THE_DIALOGUE = ("control.stop", "control.continue")
_OF_THE_HOME = ("home.command", "home.query")
_ALONE = {None: set(media.Sort) - {media.Sort.TRACK}, "home.command": {media.Sort.STATION}}
"""What a name with no verb may ask for, by what else it was taken to be."""
_AWAY = {"media.pause": "paused", "media.stop": "paused", "media.resume": "playing"}


def reroute(request: Request, world: World) -> Request | None:
    if "player" in request.slots or "reply" in request.slots or "only" in request.slots:
        return None  # it is on its way to Home Assistant
    meant = request if _is_ours(request) else _taken_over(request, world)
    if meant and world.config.home_assistant.url and _is_for_the_home(meant, world):
        return _for_the_home(meant, request, world)
    return None if meant is request else meant


def _is_ringing(world: World) -> bool:
    return bool(world.ringing and not world.rang and not world.media.wakes)


def _is_ours(request: Request) -> bool:
    return str(request.intent).startswith("media.")


def _is_away(world: World) -> bool:
    return world.now.elapsed < world.media.away_until


def _taken_over(request: Request, world: World) -> Request | None:
    state, said = world.media, " ".join(request.words)
    is_free = not (world.speaking or _is_ringing(world))
    plays_away = _is_away(world) and state.away is media.Playing.PLAYING
    if request.intent == "voice.volume":
        of_lyra = request.then or re.search(choosing.words_of(world)["of_lyra"], said)
        is_the_musics = (state.playing or plays_away) and is_free and not of_lyra
        return replace(request, intent="media.volume") if is_the_musics else None
    if request.intent == "timer.set" and any(
        re.search(choosing.words_of(world)["sleep_timer"], words)
        for words in (said, request.label or "")
    ):
        return _as("media.sleep", request)
    if request.intent == "control.stop" and plays_away and is_free and not state.playing:
        return replace(request, intent="media.stop")
    if request.intent == "control.continue" and _is_away(world) and is_free and not world.unsaid:
        return replace(request, intent="media.resume")
    is_exact = request.confidence >= _EXACT * request.clarity
    if request.intent == "timer.set" and not is_exact and choosing.asks_for_a_noise(request, world):
        return _as("media.play", request)  # "put some rain on for ten minutes"
    is_open = world.skills.has(request.intent, Trait.VERBATIM | Trait.OPEN_ENDED)
    is_of_it = re.fullmatch(choosing.words_of(world)["of_it"], said) and is_free
    is_anothers = world.in_mind and not (state.playing and len(request.words) == 1)
    if is_of_it and not (is_anothers or request.intent in _BY_THE_DIALOGUE or world.question):
        return _loosely(request, world)
    is_a_guess = not is_exact and not world.skills.has(request.intent, Trait.SCHEDULES)
    if world.question or (request.intent and not is_open and (request.items or not is_a_guess)):
        return None
    return (
        _by_name(request, world, exactly=True)
        or _loosely(request, world)
        or _by_name(request, world)
    )


def _loosely(request: Request, world: World) -> Request | None:
    patterns = dict(choosing.words_of(world)["loosely"])
    music, said = patterns.pop("music", ""), " ".join(request.words)
    fitting = (m for m, way in patterns.items() if re.search(way.replace("{music}", music), said))
    has_no_taker = request.intent in _OF_THE_HOME and not world.config.home_assistant.url
    is_in_play = world.media.deck.track or _is_away(world) or has_no_taker
    if not is_in_play or not (meaning := next(fitting, None)):
        return None
    numerals, places = world.locale.numerals, range(len(request.words))
    length = next(filter(None, (numerals.length(request.words, n) for n in places)), None)
    is_later = length and re.search(choosing.words_of(world)["after_a_time"], said)
    if length and is_later and meaning in ("media.stop", "media.pause"):
        return replace(_as("media.sleep", request), seconds=round(length.value))
    is_timed = is_later or any(
        "hour" in time.parts for n in places for _, time in numerals.times(request.words, n)
    )
    return None if is_timed else _as(meaning, request)


def _by_name(request: Request, world: World, *, exactly: bool = False) -> Request | None:
    """A name in the household's music settles what "put on" or "let's have" was about."""
    names, said = choosing.asked_for(request, world), " ".join(request.words)
    if not names and request.naming is Naming.CALLED and said:
        chosen = choosing.selection([said], world)  # "some jazz, please"
        is_named = chosen and chosen.likeness == 1 and chosen.sort in _ALONE.get(request.intent, ())
        return replace(_as("media.play", request), text=said) if is_named else None
    if not names:
        return None
    chosen = choosing.selection(names, world)
    is_surely_music = bool(re.search(choosing.words_of(world)["surely"], said))
    is_a_device = request.intent == "home.command" and request.confidence >= request.clarity
    if chosen and chosen.likeness >= (1 if exactly else _SURE_NAME):
        is_generic = not chosen.name or chosen.sort is media.Sort.STATION
        if is_surely_music or is_generic or not is_a_device:
            return replace(_as("media.play", request), unfinished=False)
    is_called = request.naming is Naming.CALLED or request.intent == "home.command"
    return _as("media.play", request) if is_surely_music and is_called and not exactly else None


def _as(meaning: str, request: Request) -> Request:
    intent, *slots = meaning.split()
    return replace(
        request,
        intent=intent,
        slots=dict(slot.split("=") for slot in slots),
        text=None,
        left_over="",
        confidence=max(request.confidence * bool(request.intent), _LOOSE * request.clarity),
    )


def _is_for_the_home(meant: Request, world: World) -> bool:
    is_elsewhere = re.search(choosing.words_of(world)["elsewhere"], " ".join(meant.words))
    if meant.intent != "media.play":
        is_here = world.media.playing or (world.media.deck.track and not _is_away(world))
        return bool(is_elsewhere or not is_here)
    chosen = choosing.selection(choosing.asked_for(meant, world), world)
    return not chosen or chosen.likeness < (1 if is_elsewhere else _SURE_NAME)


def _for_the_home(meant: Request, heard: Request, world: World) -> Request:
    """Its own agent does not know what "it" is, and is told in full."""
    orders, text = choosing.words_of(world)["at_home"], own_sentence(heard).strip(" ,.?!")
    is_bare = heard.intent != "home.command" and (not _is_ours(heard) or len(heard.words) <= 2)
    if is_bare and meant.intent == "media.volume" and (level := meant.number) is not None:
        text = orders["level"].format(percent=round(level * 10 if level <= 10 else level))
    elif is_bare:
        text = orders.get(meant.slots.get("change", meant.intent), text)
    intent = "home.query" if meant.intent == "media.what" else "home.command"
    after = "playing" if meant.intent == "media.play" else _AWAY.get(str(meant.intent), "")
    return replace(meant, intent=intent, text=text, slots={**heard.slots, "player": after})
