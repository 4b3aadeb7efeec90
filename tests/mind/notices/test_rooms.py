"""Rooms and Home Assistant's discovery, on a real Mosquitto."""

import json
import signal
import time
from pathlib import Path

import pytest

from lab.processes import PATIENCE
from lab.rooms import PASSWORD, USER, Mosquitto, Onlooker, TextRoom, until
from lyra_voice import ConfigError, load_config
from lyra_voice.adapters.mqtt import connection
from lyra_voice.core.messaging.messages import Message, MessageType
from lyra_voice.runtime.daemon.remote.notices import summary
from lyra_voice.runtime.messaging import rooms
from lyra_voice.runtime.tools.doctor import services

DINNER = "Lyra, tell the kitchen that dinner is ready"


@pytest.fixture(autouse=True)
def brisk_but_patient(monkeypatch):
    monkeypatch.setattr(rooms, "_CHORE_SECONDS", 0.1)
    monkeypatch.setattr(rooms, "_GIVE_UP_SECONDS", PATIENCE)


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path / "broker") as running:
        yield running


@pytest.fixture
def room(tmp_path, broker):
    def start(name, *settings):
        return TextRoom(tmp_path / name, [*broker.settings(name), *settings], speed=5)

    return start


def connected(lyra):
    return until(lambda: lyra.ways.rooms.broker.connections)


def test_a_message_is_delivered_acknowledged_and_confirmed(room):
    with room("living room") as lounge, room("Kitchen") as kitchen, room("study") as study:
        until(lambda: lounge.others == ("kitchen", "study"))
        for count in (1, 2):  # said twice, it is heard twice
            lounge.hear(DINNER)
            heard = "From the living room: dinner is ready"
            until(lambda: kitchen.said.count(heard) == count)  # noqa: B023
            until(lambda: lounge.said.count("I've told the kitchen.") == count)  # noqa: B023
        assert study.said == ""
        assert summary(lounge)["rooms"]["routes"]["kitchen"] == "lyra/kitchen/inbox"

        lounge.hear("Lyra, tell everyone that the taxi is here")
        until(lambda: "taxi" in study.said and "taxi" in kitchen.said)
        until(lambda: "I've told the kitchen and the study." in lounge.said)
        lounge.hear("Lyra, tell the garage that it is late")
        until(lambda: "I couldn't reach garage. I can reach the kitchen and" in lounge.said)


def test_the_sender_learns_of_a_room_that_keeps_quiet_or_has_left(room):
    with room("study") as study:
        with room("kitchen") as kitchen:
            kitchen.hear("Lyra, be quiet for an hour")
            until(lambda: study.others)
            study.hear(DINNER)
            until(lambda: "where I have to keep quiet" in study.said)
            assert "dinner" not in kitchen.said
        until(lambda: not study.others)
        study.hear(DINNER)
        until(lambda: "no other room is online" in study.said)


def test_a_room_that_does_not_answer_is_not_called_told(room, broker, monkeypatch):
    monkeypatch.setattr(rooms, "_GIVE_UP_SECONDS", 0.3)
    beat = Message("kitchen", "*", MessageType.HEARTBEAT, {}, time.time())
    with room("study") as study, Onlooker(broker) as kitchen:
        until(lambda: kitchen.on("lyra/study/heartbeat"))
        kitchen.publish("lyra/kitchen/heartbeat", beat.to_json())
        until(lambda: study.others)
        study.hear(DINNER)
        assert until(lambda: study.said) == "I couldn't reach the kitchen."


def test_rooms_work_alone_and_a_message_outlives_the_broker(room, broker):
    with room("study") as study, room("kitchen") as kitchen:
        until(lambda: study.others)
        broker.process.send_signal(signal.SIGSTOP)
        study.hear(DINNER)
        broker.kill()
        until(lambda: not study.others)
        study.hear("Lyra, tell the kitchen that it is late")
        until(lambda: "I have no connection" in study.said)
        kitchen.ways.intake.take({"text": "The washing is done"})
        until(lambda: "washing" in kitchen.said)
        assert "Lyra keeps trying" in until(lambda: study.of("error"))[0]["message"]

        broker.start()
        until(lambda: "I've told the kitchen." in study.said and "dinner" in kitchen.said)
        assert kitchen.said.count("dinner") == 1


def test_the_broker_keeps_notices_for_a_lyra_that_restarts(room, broker):
    with Onlooker(broker) as sender:
        with room("kitchen") as kitchen:
            until(lambda: sender.on("lyra/kitchen/heartbeat"))
            sender.publish("lyra/kitchen/notify", "Post came", retain=True)
            until(lambda: kitchen.said)
        sender.publish("lyra/kitchen/notify", '{"text": "The washing is done", "id": "w1"}')
        with room("kitchen") as kitchen:
            connected(kitchen)
            sender.publish("lyra/kitchen/notify", '{"text": "The end", "id": "last"}')
            until(lambda: "The end" in kitchen.said)
            assert {event["id"] for event in kitchen.of("notice")} == {"w1", "last"}
            assert "The washing is done" in kitchen.said


def test_a_critical_notice_overtakes_a_burst(room, broker):
    with Onlooker(broker, "lyra/kitchen/state") as sender, room("kitchen") as kitchen:
        until(lambda: sender.seen)

        def while_the_loop_is_busy():
            for number in range(1500):
                sender.client.publish(
                    "lyra/kitchen/notify", f'{{"text": "Job {number}", "ttl": 0}}', 1
                )
            for number in range(50):
                sender.publish(
                    "lyra/kitchen/notify", f'{{"text": "Job {number}", "priority": "low"}}'
                )
            sender.publish("lyra/kitchen/notify", '{"text": "Smoke", "priority": "critical"}')
            until(lambda: kitchen.ways.intake.mailbox.statistics()["received"] == 1551)

        kitchen.within_loop(while_the_loop_is_busy)
        assert until(lambda: kitchen.of("say"))[0]["text"] == "Smoke"


def test_bad_messages_are_refused_and_the_rest_go_on(room, broker):
    plan = Message("planner", "kitchen", MessageType.NEGOTIATION, {}, time.time(), id="n1")
    wanting = json.loads(plan.to_json()) | {"ack": True}
    with Onlooker(broker) as sender, room("kitchen") as kitchen:
        until(lambda: sender.on("lyra/kitchen/heartbeat"))
        for leaf, payload in (
            ("inbox", "[]"),
            ("notify", b"\xff\xfe"),
            ("notify", "word " * 300),
            ("notify", "word " * 5000),
            ("mute", "perhaps"),
            ("inbox", json.dumps(wanting)),
            ("notify", '{"text": "All is well", "id": "w1"}'),
        ):
            sender.publish(f"lyra/kitchen/{leaf}", payload)
        assert json.loads(until(lambda: sender.on("lyra/kitchen/outcome"))[0])["id"] == "w1"
        reasons = [json.loads(refusal)["reason"] for refusal in sender.on("lyra/kitchen/refused")]
        for reason, part in zip(reasons, ("JSON", "UTF-8", "1,000", "16,384", "ON"), strict=True):
            assert part in reason
        answer = json.loads(until(lambda: sender.on("lyra/planner/inbox"))[0])
        assert (answer["priority"], answer["content"]) == (
            "high",
            {"id": "n1", "refusal": "unhandled"},
        )
        assert kitchen.of("error")[0]["message"] == "Nothing here handles negotiation."


def test_discovery_leads_to_the_state_the_mute_switch_and_the_notify_target(room, broker):
    with Onlooker(broker) as home:
        with room("kitchen") as kitchen:
            until(lambda: home.on("lyra/kitchen/state"))
            entities = {
                topic.split("/")[3]: json.loads(payload)
                for topic, payload in home.seen
                if topic.startswith("homeassistant/")
            }
            assert set(entities) == {"state", "waiting", "mute", "notice"}

            def state():
                return json.loads(home.on(entities["state"]["state_topic"])[-1])

            assert state() == {"doing": "listening", "muted": False, "waiting": 0}
            home.publish(entities["mute"]["command_topic"], "ON")
            until(lambda: state()["muted"])
            home.publish(entities["notice"]["command_topic"], "The washing is done")
            until(lambda: "washing" in kitchen.said)
            home.publish(entities["mute"]["command_topic"], "OFF")
            until(lambda: not state()["muted"])
        availability = entities["state"]["availability_topic"]
        until(lambda: home.on(availability) == ["online", "offline"])


def test_a_wrong_password_is_reported_and_never_shown(room):
    with room("kitchen", f"mqtt.password=not {PASSWORD}") as kitchen:
        message = until(lambda: kitchen.of("error"))[0]["message"]
        assert "mqtt.username and mqtt.password" in message
        assert PASSWORD not in message + json.dumps(summary(kitchen))


def restart(broker, tmp_path, *lines):
    broker.kill()
    with (tmp_path / "broker/mosquitto.conf").open("a") as settings:
        print(*lines, sep="\n", file=settings)
    broker.start()


@pytest.mark.parametrize("leaf", ["state", "heartbeat"])
def test_a_refused_publication_is_reported_even_at_qos_0(room, broker, tmp_path, monkeypatch, leaf):
    monkeypatch.setattr(rooms, "_HEARTBEAT_SECONDS", 0.1)
    allowed = f"user {USER}\ntopic readwrite #\n"
    (rules := tmp_path / "acl").write_text(f"{allowed}topic deny lyra/kitchen/{leaf}\n")
    restart(broker, tmp_path, f"acl_file {rules}")
    with room("kitchen") as kitchen:
        message = until(lambda: kitchen.of("error"))[0]["message"]
        assert f"publish to lyra/kitchen/{leaf}: it says not authorized" in message
        assert summary(kitchen)["rooms"]["trouble"] == message
        rules.write_text(allowed)
        broker.process.send_signal(signal.SIGHUP)
        until(lambda: kitchen.hear("Lyra, stop listening") or not kitchen.ways.rooms.broker.trouble)


TOPICS = [f"lyra/kitchen/{leaf}" for leaf in ("notify", "inbox", "mute")]
TOPICS += ["lyra/+/heartbeat", "lyra/+/availability"]


def allow(broker, tmp_path, read, write):
    lines = [
        f"user {USER}",
        *(f"topic read {t}" for t in read),
        *(f"topic write {t}" for t in write),
    ]
    (rules := tmp_path / "acl").write_text("\n".join(lines) + "\n")
    restart(broker, tmp_path, f"acl_file {rules}")


@pytest.mark.parametrize("topic", [TOPICS[0], TOPICS[3]])
def test_a_subscription_that_is_granted_and_withheld(room, broker, tmp_path, monkeypatch, topic):
    monkeypatch.setattr(connection, "_RETURN_SECONDS", 0.2)
    allow(broker, tmp_path, read=set(TOPICS) - {topic}, write=["#"])
    with room("kitchen") as kitchen:
        expected = f"does not pass on what is sent to {topic}. Let Lyra read"
        until(lambda: any(expected in error["message"] for error in kitchen.of("error")))


def test_one_that_cannot_be_tested_is_a_warning(room, broker, tmp_path):
    others = ["lyra/+/state", "homeassistant/#"]
    allow(broker, tmp_path, read=TOPICS[1:], write=[*TOPICS[1:], *others])
    with room("kitchen") as kitchen:
        assert "may withhold what is sent to lyra/kitchen/notify." in str(
            until(lambda: kitchen.of("error"))
        )
        ((_, check),) = services.checks(load_config(None, []), summary(kitchen))
        assert check().verdict == "warning"


def test_a_refused_subscription_is_reported_by_lyra_and_the_doctor(room, broker, tmp_path):
    plugin = next(Path("/usr/lib").glob("**/mosquitto_dynamic_security.so"))
    deny = {"acltype": "subscribeLiteral", "topic": "lyra/kitchen/notify", "allow": False}
    rules = {
        "defaultACLAccess": {"publishClientSend": True, "subscribe": True},
        "clients": [{"username": USER, "roles": [{"rolename": "deaf"}]}],
        "roles": [{"rolename": "deaf", "acls": [deny]}],
    }
    (file := tmp_path / "rules.json").write_text(json.dumps(rules))
    restart(broker, tmp_path, f"plugin {plugin}", f"plugin_opt_config_file {file}")
    with room("kitchen") as kitchen:
        message = until(lambda: kitchen.of("error"))[0]["message"]
    assert "subscribe to lyra/kitchen/notify: it says not authorized" in message
    ((_, check),) = services.checks(load_config(None, broker.settings("kitchen")), None)
    assert check().verdict == "fault" and check().detail in message


@pytest.mark.parametrize("rule", ["retain_available false", "max_qos 0"])
def test_another_refusal_is_not_blamed_on_the_password(room, broker, tmp_path, rule):
    restart(broker, tmp_path, rule)
    with room("kitchen") as kitchen:
        message = until(lambda: kitchen.of("error"))[0]["message"]
    assert "allow retained messages and QoS 1" in message and "password" not in message


def test_tls_needs_a_certificate_that_is_trusted(tmp_path):
    with Mosquitto(tmp_path / "broker", tls=True) as broker:
        trusting = [*broker.settings("study"), f"mqtt.ca_file={broker.certificate}"]
        with TextRoom(tmp_path / "study", trusting) as study:
            assert connected(study)
        with TextRoom(tmp_path / "hall", [*broker.settings("hall"), "mqtt.tls=true"]) as hall:
            assert "not trusted" in until(lambda: hall.of("error"))[0]["message"]
        with pytest.raises(ConfigError, match="PEM"):
            TextRoom(tmp_path / "attic", [*broker.settings("attic"), f"mqtt.ca_file={tmp_path}/no"])


@pytest.mark.parametrize(
    "setting",
    ["mqtt.host=mqtt://localhost", "mqtt.host=localhost:1883", "mqtt.room=a/b", "mqtt.prefix=#"],
)
def test_a_setting_that_cannot_work_is_refused(setting):
    with pytest.raises(ConfigError, match=setting.partition("=")[0]):
        load_config(None, [setting])
