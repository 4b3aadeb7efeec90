"""Lists and the calendar against a real Radicale, with another CalDAV client as the phone."""

import contextlib
import sys
import threading
import time
from datetime import UTC, date, datetime

import caldav
import pytest

from lab.house import House
from lab.processes import PATIENCE, wait_for
from lab.rooms import until
from lab.servers import free_port, running
from lyra_voice import load_config
from lyra_voice.adapters.calendar_server import CalendarServer
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.runtime.house import sharing
from lyra_voice.runtime.syncing.shelves import LINK
from lyra_voice.runtime.tools.doctor import services
from lyra_voice.runtime.tools.doctor.finding import Verdict
from tests.support.household import holds, household

PASSWORD = "open-sésame"


class Radicale:
    def __init__(self, folder):
        self.port, self._stack = free_port(), contextlib.ExitStack()
        self.url = f"http://127.0.0.1:{self.port}"
        self.users = [f"user{n}" for n in range(20)]
        (folder / "users").write_text("".join(f"{user}:{PASSWORD}\n" for user in self.users))
        self._options = {
            "config": "",
            "server-hosts": f"127.0.0.1:{self.port}",
            "storage-filesystem-folder": folder / "collections",
            "auth-type": "htpasswd",
            "auth-htpasswd-filename": folder / "users",
            "auth-htpasswd-encryption": "plain",
            "auth-delay": 0,
            "logging-level": "error",
        }

    def start(self):
        options = (f"--{name}={value}" for name, value in self._options.items())
        self._stack.enter_context(running([sys.executable, "-m", "radicale", *options], self.port))

    def stop(self):
        self._stack.close()


class Phone:
    def __init__(self, url, user):
        self.settings = f"caldav.url={url}", f"caldav.user={user}", f"caldav.password={PASSWORD}"
        self.principal = caldav.DAVClient(url, username=user, password=PASSWORD).principal()

    def __getitem__(self, name):
        return self.principal.calendar(name=name)

    def todos(self, name):
        return {str(todo.component["SUMMARY"]): todo for todo in self[name].todos()}

    def events(self, name):
        return {str(event.component["SUMMARY"]): event for event in self[name].events()}


def change(found, **values):
    with found.edit_icalendar_component() as component:
        for name, value in values.items():
            component.pop(name, None)
            component.add(name, value)
    found.save()


def listed(home, name="shopping"):
    lists = home.database.records(kinds=["list"])
    return sorted(next(kept.fields["items"] for kept in lists if kept.fields["name"] == name))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Radicale(tmp_path_factory.mktemp("radicale"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def phone(server):
    return Phone(server.url, server.users.pop())


@pytest.fixture
def lyra(tmp_path, phone):
    return lambda *more: household(tmp_path, *phone.settings, *more, waits_for_calls=True)


def test_both_sides_end_the_same_across_an_outage_and_a_restart(server, phone, lyra):
    with lyra() as home:
        home.ask("add milk, eggs, bread, jam and rice to the shopping list")
        todos = phone.todos("Shopping")
        assert sorted(todos) == ["bread", "eggs", "jam", "milk", "rice"]
        todos["eggs"].complete()
        todos["rice"].delete()
        change(todos["bread"], summary="rye bread")
        phone["Shopping"].add_todo(summary="crème fraîche; 2, large")
        server.stop()
        home.ask("take the milk off the shopping list")
        home.ask("take the bread off the shopping list")
        home.ask("add tea and coffee to the shopping list")
        home.jump(600)
        assert len(home.of("error", "message")) == 1
    with lyra() as home:
        home.ask("take the coffee off the shopping list")
        server.start()
        home.jump(61)
        both = ["crème fraîche; 2, large", "jam", "rye bread", "tea"]
        assert listed(home) == sorted(phone.todos("Shopping")) == both
    with lyra() as home:
        home.jump(61)
        assert listed(home) == sorted(phone.todos("Shopping")) == both


def test_a_round_that_is_cut_short_makes_no_twin_and_brings_nothing_back(phone, lyra, monkeypatch):
    add = CalendarServer.add

    def answer_is_lost(*arguments):
        add(*arguments)
        raise ServiceError("unreachable", "the line dropped")

    with monkeypatch.context() as patch, lyra() as home:
        patch.setattr(CalendarServer, "add", answer_is_lost)
        for thing in ("figs", "limes", "oats"):
            home.ask(f"add {thing} to the shopping list")
        home.ask("take the figs off the shopping list")
    phone.todos("Shopping")["limes"].complete()
    with lyra() as home:
        assert listed(home) == list(phone.todos("Shopping")) == ["oats"]


def test_an_item_added_on_both_sides_during_a_round_is_one_item(tmp_path, phone, monkeypatch):
    shopping = phone.principal.make_calendar("Shopping")
    read, may_read = CalendarServer.collections, threading.Event()

    def slowly(*arguments):
        may_read.wait(PATIENCE)
        return read(*arguments)

    monkeypatch.setattr(CalendarServer, "collections", slowly)
    with household(tmp_path, *phone.settings) as home:
        home.jump(0.01)
        home.ask("add milk to the shopping list")
        shopping.add_todo(summary="Milk")
        may_read.set()

        def is_synced():
            home.jump(0.01)
            links = home.database.records(kinds=[LINK])
            return all(link.fields["link"]["agreed"] for link in links)

        wait_for(is_synced)
    assert len(shopping.todos()) == 1


def test_lists_that_both_had_before_are_joined(tmp_path, phone, lyra):
    groceries = phone.principal.make_calendar("Groceries")
    for thing in ("Milk", "Leeks"):
        groceries.add_todo(summary=thing)
    phone.principal.make_calendar("Camping list").add_todo(summary="pegs")
    with household(tmp_path) as home:
        home.ask("add milk and soap to the shopping list")
    with lyra() as home:
        assert listed(home) == sorted(phone.todos("Groceries")) == ["Leeks", "Milk", "soap"]
        assert len(groceries.todos()) == 3
        assert "pegs" in home.ask("what's on the camping list")
        groceries.delete()  # as if the server had been wiped
        home.jump(61)
        assert listed(home) == sorted(phone.todos("Shopping")) == ["Leeks", "Milk", "soap"]


def test_events_go_both_ways(phone, lyra):
    family, noon = phone.principal.make_calendar("Family"), datetime(2027, 3, 4, 12).astimezone()
    family.add_event(summary="Vet", dtstart=noon, location="Mill Lane")
    family.add_event(summary="Choir", dtstart=noon.replace(day=2), rrule={"FREQ": "WEEKLY"})
    family.add_event(summary="Half term", dtstart=date(2027, 3, 3), dtend=date(2027, 3, 6))
    with lyra() as home:
        assert "12:00 PM tomorrow" in home.ask("when is choir")
        home.ask("add swimming to the calendar for Saturday at ten")
        home.ask("no, eleven")
        assert len(family.events()) == 4
        swimming = phone.events("Family")["swimming"].component
        assert swimming.start == datetime(2027, 3, 6, 11).astimezone(UTC)

        change(phone.events("Family")["Vet"], summary="Vet for Rex")
        home.ask("move the vet on the calendar to Friday")
        vet = phone.events("Family")["Vet for Rex"].component
        assert (vet.start, vet["LOCATION"]) == (noon.replace(day=5), "Mill Lane")

        assert "repeats" in home.ask("take choir off the calendar")
        home.ask("take swimming off the calendar")
        home.ask("yes")
        assert sorted(phone.events("Family")) == ["Choir", "Half term", "Vet for Rex"]
        assert not home.of("error", "message")


def test_forgetting_erases_lyras_copy_and_deletes_no_event(tmp_path, phone, lyra):
    family = phone.principal.make_calendar("Family")
    family.add_event(summary="Zebra talk", dtstart=date(2027, 3, 9))
    with lyra() as home:
        home.ask("add quinces and salt to the shopping list")
        home.conductor.forget(Erasure(phrase="quinces"))
        home.conductor.forget(Erasure(phrase="zebra"))
        assert not holds(tmp_path, "quince")
        assert list(phone.todos("Shopping")) == ["salt"]
        home.conductor.forget(Erasure(everything=True))
        home.jump(61)
        assert (list(phone.todos("Shopping")), len(family.events())) == (["salt"], 1)
        assert not holds(tmp_path, PASSWORD)


def test_on_the_real_clock_the_server_is_waited_for_aside(tmp_path, phone):
    with household(tmp_path, *phone.settings) as home:
        home.ask("add plums to the shopping list")
        home.ask("add pears to the shopping list")

        def arrived():
            home.jump(0.01)
            return sum(len(each.todos()) for each in phone.principal.calendars()) == 2

        wait_for(arrived)


@pytest.mark.parametrize(
    ("setting", "verdict", "words"),
    [
        ("caldav.seconds=5", Verdict.OK, "no calendar"),
        ("caldav.calendar=Famly", Verdict.WARNING, "caldav.calendar"),
        ("caldav.password=wrong-one", Verdict.FAULT, "caldav.password"),
        ("caldav.password=env:LYRA_UNSET", Verdict.FAULT, "caldav.password"),
    ],
)
def test_the_doctor_names_what_is_wrong(phone, setting, verdict, words):
    finding = dict(services.checks(load_config(None, [*phone.settings, setting]), None))["caldav"]()
    assert finding.verdict is verdict
    assert words in str(finding)
    assert "wrong-one" not in str(finding)


def test_of_two_rooms_only_the_one_that_was_told_sends_an_item(phone, tmp_path, monkeypatch):
    def is_on_the_server(room):
        links = room.conductor.state.records.get(LINK, ())
        return [link.fields["link"]["agreed"] is not None for link in links]

    def slowly(server, *arguments):
        senders.append(server)
        may_add.wait(PATIENCE)
        add(server, *arguments)

    add, senders, may_add = CalendarServer.add, [], threading.Event()
    monkeypatch.setattr(CalendarServer, "add", slowly)
    monkeypatch.setattr(sharing, "_CALDAV_SECONDS", PATIENCE)
    with House(tmp_path) as house:
        kitchen, study = (house.start(name, phone.settings) for name in ("kitchen", "study"))
        house.until_joined()
        kitchen.ask("add milk to the shopping list")
        until(lambda: senders and is_on_the_server(study))
        time.sleep(0.5)  # for the study to send it too, if it were going to
        may_add.set()
        until(lambda: is_on_the_server(kitchen) == [True])
        assert len(senders) == 1
        house.stop("study")
        study = house.start("study", phone.settings)
        until(lambda: is_on_the_server(study) == [True])
    assert len(phone["Shopping"].todos()) == 1


def test_an_item_ticked_off_while_rooms_were_apart_does_not_come_back(phone, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "_CALDAV_SECONDS", PATIENCE)
    phone.principal.make_calendar(name="Shopping").add_todo(summary="milk")
    with House(tmp_path) as house:
        study = house.start("study", [*phone.settings, "caldav.seconds=3600"])
        house.until_joined()
        until(lambda: "milk" in str(house.retained()))
        house.pull("study")
        phone.todos("Shopping")["milk"].complete()
        house.cables["study"].pulled = False
        until(lambda: not study.things and "milk" not in str(house.retained()))
