"""`notify`, `notice` and `senders`, and the mailbox's part of `status`."""

from lyra_voice.adapters.control import Message
from lyra_voice.core import dyads
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messages import MessageRefusedError, Refusal
from lyra_voice.mind.communication import ledger
from lyra_voice.runtime import ways_in


def notify(host: ways_in.Host, message: Message) -> Message:
    fields = {name: value for name, value in message.items() if name != "command"}
    try:
        return ways_in.of(host).desk.take(fields)
    except MessageRefusedError as error:
        if error.refusal is not Refusal.BUSY:
            raise
        return {"busy": str(error)}


def notice(host: ways_in.Host, message: Message) -> Message:
    standing = ways_in.of(host).desk.standing(str(message.get("id")))
    if standing is None:
        raise LyraError("Lyra no longer has a record of that notice. Send it again if it matters.")
    return standing


def senders(host: ways_in.Host, _message: Message) -> Message:
    state = host.conductor.state
    return {"senders": dyads.listing(state.records.get(dyads.KIND, ()), state.now.wall.timestamp())}


def summary(host: ways_in.Host) -> Message:
    ways, state = ways_in.of(host), host.conductor.state
    kept = [
        record.fields for record in state.records.get(ledger.KIND, ()) if record.fields["sender"]
    ]
    outcomes = [fields["outcome"] for fields in kept if fields["settled"]]
    return {
        "mailbox": ways.desk.mailbox.statistics(),
        "notices": {
            "waiting": len(kept) - len(outcomes),
            "outcomes": {outcome: outcomes.count(outcome) for outcome in sorted(set(outcomes))},
            "loop": state.notices.loop.get_decision_summary(),
        },
        "rooms": ways.rooms
        and {
            "here": ways.desk.mailbox.name,
            "connected": ways.rooms.broker.connected,
            "trouble": ways.rooms.broker.trouble,
            "routes": ways.desk.mailbox.routes,
        },
    }


COMMANDS = {"notify": notify, "notice": notice, "senders": senders}
