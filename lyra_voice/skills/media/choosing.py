"""From the words of a request to what is to be played."""

import re
from dataclasses import replace
from typing import Any

from lyra_voice.skill import Act, Plan, Request, World, media, own_sentence, refusing, saying

_SURE = 0.95
_SUGGESTIONS = 5


def words_of(world: World) -> dict[str, Any]:
    return world.locale.vocabulary("media")


def spelled(text: str, world: World) -> str:
    return " ".join(word.key for word in world.locale.split(text))


def asked_for(request: Request, world: World) -> list[str]:
    """The words that may be a name. What looks like politeness may be part of one."""
    whole = spelled(own_sentence(request), world)
    found = (
        re.fullmatch(pattern, said)
        for said in (" ".join(request.words), whole)
        for pattern in words_of(world)["asking"]
    )
    names = [match["what"] for match in found if match and match["what"]]
    if request.intent == "media.play" and request.text:
        names.insert(0, spelled(request.text, world))
    return list(dict.fromkeys(names))[:2]


def selection(names: list[str], world: World) -> media.Selection | None:
    """For no name, or for "some music", it is the whole folder, which has no name either."""
    words, catalogue = words_of(world), world.media.catalogue
    tracks, stations = (catalogue.tracks, catalogue.stations) if catalogue else ((), ())
    wordings = _wordings(names, world)
    if not names or _says("anything", wordings[:2], world):
        if not world.config.media.folder:
            return _tuned(world)
        return media.Selection(media.Sort.FOLDER, "", tracks) if tracks else None
    if _says("the_radio", wordings, world):
        return _tuned(world)
    sorts = (name for name, cue in words["sorts"].items() if re.search(cue, names[0]))
    sort = next(map(media.Sort, sorts), None)
    found = catalogue.find(wordings, sort) if catalogue and (tracks or stations) else None
    is_named = found and found.likeness >= _SURE and spelled(found.name, world) == names[0]
    return found if is_named or (sort and found) else _noise(wordings, world) or found


def play(request: Request, world: World) -> Plan:
    names = asked_for(request, world)
    if _says("the_same", names, world) and _was_cut_short(world.media.deck):
        return Plan(orders=(media.Switch(media.Playing.PLAYING),))
    if not (chosen := selection(names, world)):
        return _lacking(names, world)
    at_random = bool(re.search(words_of(world)["shuffled"], " ".join(request.words)))
    plan = Plan(say=(_announcement(chosen),), orders=(chosen.order(shuffled=at_random),))
    if not (seconds := request.seconds or _how_long(request, chosen, world)):
        return plan
    ending = Act("media.sleeps", {"seconds": seconds})
    orders = (*plan.orders, media.Repeat(on=True), media.Sleep(seconds))
    return Plan(say=(*plan.say, ending), orders=orders)


def cuts_a_name(routine: Request, heard: Request, world: World) -> bool:
    """As "play Live", to be done at five, would of "play Live at Five"."""
    step = spelled(routine.text or "", world)
    if not (names := [name for name in asked_for(heard, world) if name not in step]):
        return False
    if (found := selection(names, world)) and found.likeness >= _SURE:
        return True
    # Its titles are unknown here. But nobody puts music off by seconds or days.
    is_the_homes = "player" in world.skills.rerouted(heard, world).slots
    return is_the_homes and routine.seconds is not None and not 60 < routine.seconds < 86_400


def asks_for_a_noise(request: Request, world: World) -> bool:
    return _noise(_wordings(asked_for(request, world), world), world) is not None


def suggest(about: str, world: World) -> Plan:
    catalogue = world.media.catalogue
    if about == "stations":
        names = list(world.config.media.stations)
        return saying("media.offer", names=names) if names else refusing("media.no_station")
    if not (catalogue and catalogue.names):
        return _lacking([], world)
    return saying("media.offer", names=catalogue.names[:_SUGGESTIONS])


def instead(old: Request, heard: Request, world: World) -> Request | None:
    """For "no, the Beatles"."""
    name = heard.label or heard.text
    is_known = name and selection([spelled(name, world)], world)
    return replace(old, text=name, words=(), sentence="") if is_known else None


def _how_long(request: Request, chosen: media.Selection, world: World) -> int | None:
    """For a wording that no template has. A title may hold a length too."""
    keys = request.words
    for place in range(len(keys)):
        if length := world.locale.length_after(words_of(world)["before_a_length"], keys, place):
            is_in_the_name = " ".join(keys[place : length.end]) in spelled(chosen.name, world)
            return None if is_in_the_name else round(length.value)
    return None


def _was_cut_short(deck: media.Deck) -> bool:
    """Neither last night's rain nor a song that ran out is what "play music" means."""
    if not deck.track or deck.track.location.startswith(media.NOISE):
        return False
    has_more = deck.state is media.Playing.STOPPED and (deck.to_come > 0 or deck.track.live)
    return has_more or deck.state is media.Playing.PAUSED


def _wordings(names: list[str], world: World) -> list[str]:
    wordings = []
    for name in names:
        wordings.append(name)
        for frame in words_of(world)["frames"]:
            wordings.append(re.sub(frame, "", wordings[-1]))
    return list(filter(None, dict.fromkeys(wordings)))


def _says(what: str, wordings: list[str], world: World) -> bool:
    return any(re.fullmatch(words_of(world)[what], wording) for wording in wordings)


def _tuned(world: World) -> media.Selection | None:
    """The station that was on last, or else the first."""
    stations = world.media.catalogue.stations if world.media.catalogue else ()
    last = (station for station in stations if station == world.media.deck.track)
    station = next(last, stations[0] if stations else None)
    return media.Selection(media.Sort.STATION, station.title, (station,)) if station else None


def _noise(wordings: list[str], world: World) -> media.Selection | None:
    for kind, names in words_of(world)["noises"].items():
        if any(spelled(name, world) in wordings for name in names):
            noise = media.Track(media.NOISE + kind, names[0])
            return media.Selection(media.Sort.TRACK, noise.title, (noise,))
    return None


def _announcement(chosen: media.Selection) -> Act:
    if not chosen.name:
        return Act("media.shuffling")
    artists = {track.artist for track in chosen.tracks}
    if chosen.sort in (media.Sort.TRACK, media.Sort.ALBUM) and len(artists) == 1 and all(artists):
        return Act("media.playing_by", {"name": chosen.name, "artist": artists.pop()})
    return Act("media.playing", {"name": chosen.name})


def _lacking(names: list[str], world: World) -> Plan:
    settings, catalogue = world.config.media, world.media.catalogue
    if _says("the_radio", names, world):
        return refusing("media.no_station")
    if _says("no_music", names, world):
        return refusing("media.only_music")
    if not (settings.folder or settings.stations):
        return refusing("media.not_set_up")
    if catalogue is None or not catalogue.complete:
        return refusing("media.still_reading")
    if not names or (settings.folder and not catalogue.tracks):
        return refusing("media.no_music")
    return refusing("media.not_found", words=world.locale.said_back(names[0]))
