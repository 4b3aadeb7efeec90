import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.core.messaging.dyads import Dyad, Reception
from lyra_voice.core.messaging.message_mailbox import MessageMailbox
from lyra_voice.core.messaging.messages import (
    Message,
    MessageRefusedError,
    MessageType,
    notice_message,
)
from lyra_voice.core.priority import Priority

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


class Bench:
    def __init__(self):
        self.now, self.handled = 0.0, []
        self.mailbox = MessageMailbox("here", lambda: self.now)
        self.mailbox.register(MessageType.NOTICE, lambda message: self.handled.append(message.id))

    def receive(self, name, kind=MessageType.NOTICE, sender="there", **fields):
        message = Message(sender, "here", kind, {"text": "Hi"}, self.now, id=str(name), **fields)
        return self.mailbox.receive(message)

    def process(self):
        return list(iter(self.mailbox.process_next, None))


@seeded
@given(st.lists(st.sampled_from(Priority)))
def test_messages_are_handled_by_priority_and_then_in_order(priorities):
    bench = Bench()
    for number, priority in enumerate(priorities):
        bench.receive(number, priority=priority)
    bench.process()
    assert list(map(int, bench.handled)) == sorted(
        range(len(priorities)), key=priorities.__getitem__
    )


@seeded
@given(st.lists(st.none() | st.integers(0, 7200)), st.integers(0, 7200) | st.just(3600))
def test_exactly_those_that_still_live_are_handled(lifetimes, delay):
    bench = Bench()
    receipts = [bench.receive(number, ttl=ttl) for number, ttl in enumerate(lifetimes)]
    bench.now = delay
    bench.process()
    expected = [None if delay < (3600 if ttl is None else ttl) else "expired" for ttl in lifetimes]
    assert [receipt.result(0).refusal for receipt in receipts] == expected
    assert len(bench.handled) == expected.count(None)


@seeded
@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from(Priority), st.booleans())))
def test_each_id_is_handled_once(arrivals):
    bench = Bench()
    for name, priority, then_process in arrivals:
        bench.receive(name, priority=priority)
        if then_process:
            bench.mailbox.process_next()
    bench.process()
    names = {str(name) for name, *_ in arrivals}
    assert sorted(bench.handled) == sorted(names)
    assert bench.mailbox.statistics()["refused"]["duplicate"] == len(arrivals) - len(names)


@seeded
@given(
    st.sampled_from(["id", "from", "to", "type", "content", "timestamp", "priority", "ttl", "ack"]),
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.lists(st.integers()),
)
def test_any_field_is_either_refused_or_survives_the_wire(name, value):
    fields = json.loads(notice_message({"text": "Hi"}, "here", 0).to_json()) | {name: value}
    with contextlib.suppress(MessageRefusedError):
        message = Message.from_json(json.dumps(fields))
        assert Message.from_json(message.to_json()) == message
        assert message.expires >= message.timestamp


def test_a_failing_or_missing_handler_is_reported_and_the_rest_go_on():
    bench = Bench()
    bench.mailbox.register(MessageType.GOAL_UPDATE, lambda _message: 1 / 0)
    for name, kind in enumerate(("goal_update", "belief_update", "notice")):
        bench.receive(name, MessageType(kind))
    assert [receipt.refusal for receipt in bench.process()] == ["failed", "unhandled", None]
    assert not bench.receive(0).done()  # what was not handled may be sent again


def test_acknowledgements_go_back_first_and_for_duplicates_too():
    bench = Bench()
    bench.mailbox.send(notice_message({"text": "Hi"}, "there", 0))
    bench.mailbox.send(notice_message({"text": "Stale", "ttl": 0}, "there", 0))
    for _ in range(2):
        bench.receive("a", wants_acknowledgement=True)
        bench.process()
    first, second, notice = bench.mailbox.take_outgoing()
    assert (first.recipient, first.priority, notice.type) == ("there", Priority.HIGH, "notice")
    assert first.content == {"id": "a", "refusal": None}
    assert second.content == {"id": "a", "refusal": "duplicate"}


def test_the_rate_is_limited_for_each_priority_and_each_critical_sender():
    bench = Bench()

    def taken(count, **fields):
        names = (f"{bench.now} {fields} {number}" for number in range(count))
        return sum(not bench.receive(name, **fields).done() for name in names)

    assert taken(300) == 250
    bench.now = 2
    assert taken(300) == 20
    assert taken(300, priority=Priority.CRITICAL) == 250
    assert taken(1, priority=Priority.CRITICAL, sender="alarm") == 1


def test_the_history_is_bounded_and_routes_lapse():
    bench = Bench()
    for number in range(1200):
        bench.now += 1
        bench.receive(number)
        bench.process()
    assert [receipt.message.id for receipt in bench.mailbox.history] == bench.handled[200:]
    bench.mailbox.add_route("kitchen", "lyra/kitchen/inbox")
    bench.now += 49
    assert bench.mailbox.routes == {"kitchen": "lyra/kitchen/inbox"}
    bench.now += 1
    assert bench.mailbox.routes == {}


@pytest.mark.parametrize(
    ("name", "fits", "too_much"),
    [("text", "x" * 1000, "x" * 1001), ("id", "x" * 100, "x" * 101), ("ttl", 2_592_000, 2_592_001)],
    ids=["text", "id", "ttl"],
)
def test_limits_of_size(name, fits, too_much):
    notice_message({"text": "Hi", name: fits}, "here", 0)
    with pytest.raises(MessageRefusedError, match=name):
        notice_message({"text": "Hi", name: too_much}, "here", 0)


def test_a_dyad_keeps_its_history_through_being_dissolved():
    dyad = Dyad("printer", formed=0)
    for _ in range(50):
        dyad = dyad.contacted("Hi", 0)
    assert dyad.utility == 0.25
    silenced = dyad.received(Reception.DISMISSED, 0).dissolve()
    assert (silenced.hears(critical=True), silenced.hears(critical=False)) == (True, False)
    assert silenced.reactivate() == dyad


@pytest.mark.parametrize("skew", [-86_400, 86_400])
def test_a_room_with_a_wrong_clock_is_heard_but_its_old_messages_still_expire(skew):
    now = 1_800_000_000
    mailbox = MessageMailbox("hall", lambda: now)
    for kind in (MessageType.HEARTBEAT, MessageType.NOTICE):
        mailbox.register(kind, lambda _message: None)

    def refusal(kind, age):
        sent = now + skew - age
        receipt = mailbox.receive(Message("shed", "hall", kind, {"text": "Hi"}, sent, ttl=600))
        mailbox.process_next()
        return receipt.result().refusal

    assert refusal(MessageType.HEARTBEAT, 0) is None
    assert refusal(MessageType.NOTICE, 5) is None
    assert refusal(MessageType.NOTICE, 700) == "expired"
