"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""

from lyra_voice.skills import clock, control, timers
from lyra_voice.skills.plan import Skill

BY_INTENT: dict[str, Skill] = {
    "time.now": clock.tell_time,
    "date.today": clock.tell_date,
    "date.with_time": clock.tell_both,
    "timer.set": timers.start,
    "timer.correct": timers.correct,
    "timer.cancel": timers.cancel,
    "timer.cancel_all": timers.cancel_all,
    "timer.status": timers.report,
    "control.stop": control.stop,
    "control.cancel": timers.take_back,
    "control.repeat": control.repeat,
    "control.continue": control.go_on,
    "control.help": control.explain,
    "chat.thanks": control.take_thanks,
}
