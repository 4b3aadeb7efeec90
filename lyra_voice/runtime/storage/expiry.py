"""The records that hold words of the history, and so are kept no longer than it is."""

import math
from collections.abc import Iterable
from dataclasses import replace

from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.notices import NOTICE_KIND
from lyra_voice.core.stored.clock_trust import DAY, LONGEST_ABSENCE, Trust
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import ACKNOWLEDGED, OVERTAKEN
from lyra_voice.text import phrasings

KINDS = (NOTICE_KIND, OVERTAKEN, phrasings.KIND, dyads.KIND, ACKNOWLEDGED)
_GO_WHOLE = (phrasings.KIND, ACKNOWLEDGED)


def of_records(records: Iterable[Record], trust: Trust, kept: float) -> tuple[Edits, float]:
    """What is too old after `kept` seconds, and the UTC timestamp at which more will be."""
    now, keep, drop, next_at = trust.earliest, list[Record](), [], math.inf
    for record in records:
        fields = record.fields
        if (
            record.kind == dyads.KIND and "last_text" in fields
        ):  # earlier releases kept a sender's last notice
            keep += map(dyads.as_record, dyads.dyads_in([record]))
        if not _ages(record):
            continue
        # A notice's id outlives its words, so that one that is sent again is still known.
        end = fields["at"] + (kept if record.kind in _GO_WHOLE else max(kept, DAY))
        words_end = fields["at"] + kept if record.kind == NOTICE_KIND and fields["text"] else end
        if end <= now or (fields["at"] > now + LONGEST_ABSENCE and not trust.doubted):
            drop.append(record)
        elif words_end <= now or (words_end < end and not kept):  # whichever clock dated it
            keep.append(replace(record, fields={**fields, "text": ""}))
            next_at = min(next_at, end)
        else:
            next_at = min(next_at, words_end)
    return Edits(keep=tuple(keep), drop=tuple(drop)), next_at


def _ages(record: Record) -> bool:
    if record.kind == phrasings.KIND:
        return not phrasings.Phrasing.of(record).verified
    is_settled = record.kind == NOTICE_KIND and record.fields["settled"]
    return is_settled or record.kind in (OVERTAKEN, ACKNOWLEDGED)
