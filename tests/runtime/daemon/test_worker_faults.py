"""Processes that are killed or hang, and what systemd is told meanwhile."""

import contextlib
import os
import signal
import socket
import time

import pytest

from lab.faulty_daemon import Patient, process_of
from lab.processes import alive, children, halted, wait_for
from lab.sound_server import sound_server
from lab.voices import STORY, spoken
from lyra_voice import Config
from lyra_voice.runtime.daemon.health import Health, Part
from lyra_voice.runtime.processes.model_workers import SynthesisOptions
from lyra_voice.runtime.processes.supervisor import Worker
from lyra_voice.speaking.clip import Order
from tests.support.daemon import SteppedSession


@pytest.fixture(scope="module")
def session():
    with SteppedSession() as session:
        yield session


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
@pytest.mark.parametrize("part", ["recognition", "synthesis", "audio"])
def test_a_request_is_answered_whichever_process_fails_during_it(session, part, number):
    session.wait(1)
    # A dozing daemon's clock is some frames behind.
    began, victim = session.seconds - 0.5, process_of(part, session.process.pid)
    request = spoken(f"Lyra, what is {len(session.events)} plus two?")
    if part != "audio":
        session.person(request[:8000])
    os.kill(victim, number)
    wait_for(lambda: halted(victim))  # or it could take a frame with it, which we would wait for
    session.wait(0.5 * (part == "audio"))
    session.person(request if part == "audio" else request[8000:])
    assert session.wait_until("closure", since=began)["status"] == "COMPLETED"
    assert session.since(began, "decision")[-1]["intent"].startswith("maths.")
    (error,), (recovered,) = session.since(began, "error"), session.since(began, "recovered")
    assert part == "audio" or (part in error["message"] and part in recovered["message"])
    assert not alive(victim)
    assert len(children(session.process.pid)) == 3


def test_systemd_hears_of_readiness_and_health_only_while_the_sound_flows():
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager,
        sound_server(started=False) as server,
    ):
        manager.bind(str(server.folder / "notify"))
        manager.setblocking(False)
        server.environment |= {"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "1000000"}

        def news(until=""):
            told = ""

            def has_come():
                nonlocal told
                with contextlib.suppress(BlockingIOError):
                    while True:
                        told += manager.recv(1000).decode() + "\n"
                return until in told

            wait_for(has_come)
            return told

        def news_of_a_whole_period():
            time.sleep(1)
            lyra.status()  # the loop has made a pass since
            return news()

        lyra = Patient(server, until="error")
        told = news(until="STATUS=No microphone") + news_of_a_whole_period()
        assert "READY" not in told and "WATCHDOG" not in told and "EXTEND_TIMEOUT" in told
        server.start()
        server.hiss()
        told += news(until="WATCHDOG=1")
        lyra.wait_until_well()
        assert {"READY=1", "STATUS=Listening."} <= set((told + news()).splitlines())
        with server.frozen():
            lyra.wait_for_problem("stalled")
            news()
            assert "WATCHDOG" not in news_of_a_whole_period()
        news(until="WATCHDOG=1")
        lyra.process.terminate()
        news(until="STOPPING=1")


def test_a_worker_that_spins_is_replaced_and_a_request_that_ends_two_is_given_up(monkeypatch):
    monkeypatch.setattr("lyra_voice.runtime.processes.supervisor._LONGEST_REQUEST", 0)
    health, results = Health(), []
    with Worker(Part.SYNTHESIS, SynthesisOptions.of(Config(), 16_000), health) as worker:
        worker.wait_until_warm()
        worker.on_result = results.append
        worker.start(Order(STORY * 5, 1.0))
        while None not in results:
            if worker.connection and worker.connection.poll(0.05):
                worker.take_message()
            health.tick()
            worker.watch()
    health.tell((told := []).append)
    assert [report.event for report in told] == ["error", "recovered", "error"]


def test_a_worker_that_cannot_start_is_tried_again_and_its_request_is_given_up(monkeypatch):
    health, results = Health(), []
    with Worker(Part.SYNTHESIS, SynthesisOptions.of(Config(), 16_000), health) as worker:
        with monkeypatch.context() as upgrade:
            upgrade.setattr("sys.executable", "/nowhere/python")
            worker.restart(worker.options)
            worker.on_result = results.append
            worker.start(Order("Hello.", 1.0))
            for health.now in range(40):
                worker.watch()
        assert results == [None]
        assert "Cannot start the synthesis process" in health.problems[0]
        health.now += 20
        worker.watch()
        worker.take_message()
        assert worker.warm and not health.problems
