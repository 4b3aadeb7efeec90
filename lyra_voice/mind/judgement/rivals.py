"""What to ask when the recogniser nearly heard another value: "fifteen", or "fifty"?"""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.skill import Plan, Question, Wanted, asking

_MINUTE, _HOUR = 60, 3600


def which_value(request: Request, plan: Plan, asked: Question | None) -> Plan | None:
    """It asks once, and only before something is done with the value."""
    rival, is_second_try = request.rival, asked and asked.about.rival
    if not rival or is_second_try or plan.asks or not (plan.edits or plan.call):
        return None
    if (one := request.seconds) and (other := rival.seconds or _MINUTE * (rival.number or 0)):
        # A bare number is taken for minutes, so only minutes can be offered.
        if all(each % _MINUTE == 0 and each < _HOUR for each in (one, other)):
            about = replace(request, seconds=None)
            return asking(Wanted.LENGTH, about, "rival.lengths", one=one, other=int(other))
        return asking(Wanted.CONSENT, request, "rival.length", one=one)
    if request.when and rival.when:
        return asking(Wanted.WHEN, request, "rival.when")
    return asking(Wanted.CONSENT, request, "verify", sentence=request.sentence.strip(" ,.?!"))
