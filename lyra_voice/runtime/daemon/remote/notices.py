"""`notify`, `notice` and `senders`, and the mailbox's part of `status`."""

from lyra_voice.adapters.control import Message
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.messages import MessageRefusedError, Refusal
from lyra_voice.mind.notices import ledger
from lyra_voice.runtime.messaging import listeners


def notify(host: listeners.Host, message: Message) -> Message:
    fields = {name: value for name, value in message.items() if name != "command"}
    try:
        return listeners.of(host).intake.take(fields)
    except MessageRefusedError as error:
        if error.refusal is not Refusal.BUSY:
            raise
        return {"busy": str(error)}


def notice(host: listeners.Host, message: Message) -> Message:
    standing = listeners.of(host).intake.standing(str(message.get("id")))
    if standing is None:
        raise LyraError("Lyra no longer has a record of that notice. Send it again if it matters.")
    return standing


def senders(host: listeners.Host, _message: Message) -> Message:
    state = host.conductor.state
    return {"senders": dyads.listing(state.records.get(dyads.KIND, ()), state.now.wall.timestamp())}


def summary(host: listeners.Host) -> Message:
    ways, state = listeners.of(host), host.conductor.state
    kept = [
        record.fields for record in state.records.get(ledger.KIND, ()) if record.fields["sender"]
    ]
    outcomes = [fields["outcome"] for fields in kept if fields["settled"]]
    return {
        "mailbox": ways.intake.mailbox.statistics(),
        "notices": {
            "waiting": len(kept) - len(outcomes),
            "outcomes": {outcome: outcomes.count(outcome) for outcome in sorted(set(outcomes))},
            "loop": state.notices.loop.get_decision_summary(),
        },
        "rooms": ways.rooms
        and {
            "here": ways.intake.mailbox.name,
            "connected": ways.rooms.broker.connected,
            "trouble": ways.rooms.broker.trouble,
            "doubt": ways.rooms.broker.doubt,
            "routes": ways.intake.mailbox.routes,
            "waited": host.conductor.house and round(host.conductor.house.referee.waited, 4),
        },
    }


COMMANDS = {"notify": notify, "notice": notice, "senders": senders}
