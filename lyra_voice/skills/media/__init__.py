"""Music, radio and generated noise."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills import voice
from lyra_voice.skills.media import choosing, controls, routing

_CHANGES = Trait.IRREVERSIBLE | Trait.BESIDE_REMARKS

SKILL = Skill(
    {
        "media.play": Intent(
            choosing.play, _CHANGES | Trait.ENDS_SOON | Trait.ERRAND, refill=choosing.instead
        ),
        "media.pause": Intent(controls.pause, _CHANGES | Trait.HARMLESS),
        "media.stop": Intent(controls.stop, _CHANGES | Trait.HARMLESS),
        "media.resume": Intent(controls.resume, _CHANGES | Trait.ENDS_FREELY),
        "media.next": Intent(controls.skip, _CHANGES),
        "media.previous": Intent(controls.go_back, _CHANGES),
        "media.restart": Intent(controls.restart, _CHANGES),
        "media.shuffle": Intent(controls.shuffle, _CHANGES | Trait.ENDS_SOON),
        "media.repeat": Intent(controls.repeat, _CHANGES),
        "media.sleep": Intent(controls.sleep, _CHANGES, slots=("seconds",)),
        "media.what": controls.tell,
        "media.volume": Intent(controls.turn, Trait.BESIDE_REMARKS, refill=voice.set_to),
    },
    reroute=routing.reroute,
    acts={"control.stop": controls.hush, "control.continue": controls.go_on},
)
