from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.core.events import SayRequested
from lyra_voice.core.mailbox import Mailbox, Priority


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(Priority)))
def test_events_leave_by_priority_and_then_in_order(priorities):
    mailbox = Mailbox()
    for number, priority in enumerate(priorities):
        mailbox.post(SayRequested(str(number)), priority)
    order = [int(event.text) for event in mailbox.drain()]
    assert order == sorted(range(len(priorities)), key=priorities.__getitem__)
