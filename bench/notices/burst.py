"""10,000 notices at once, to a daemon on a real sound server, with a critical one among them.

python -m bench.notices.burst [socket|http|mqtt]
"""

import contextlib
import http.client
import json
import math
import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lab.processes import read_events
from lab.rooms import Mosquitto, Onlooker, until
from lab.servers import free_port
from lab.sound_server import sound_server
from lyra_voice.adapters import control

COUNT, SENDERS, TOKEN = 10_000, 32, "only for this benchmark"
SMOKE = {"text": "There is smoke in the hall", "priority": "critical", "from": "alarm"}


def megabytes(pid: int, field: str) -> float:
    found = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def main(way: str) -> None:
    with contextlib.ExitStack() as stack:
        pulse, port = stack.enter_context(sound_server()), free_port()
        broker = stack.enter_context(Mosquitto(pulse.folder / "broker"))
        client = stack.enter_context(Onlooker(broker, "lyra/hall/state"))
        settings = [f"notices.http_port={port}", f"notices.http_token={TOKEN}"]
        daemon = pulse.start_lyra(*(f"--set={s}" for s in (*settings, *broker.settings("hall"))))
        until(lambda: client.seen)

        def status() -> dict[str, Any]:
            return control.ask(pulse.folder, {"command": "status"})

        def send(fields: dict[str, Any]) -> str:
            if way == "socket":
                answer = control.ask(pulse.folder, {"command": "notify", **fields})
                return answer.get("busy", "accepted")
            if way == "mqtt":
                client.publish("lyra/hall/notify", json.dumps(fields))
                return "published"
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as web:
                web.request(
                    "POST", "/notify", json.dumps(fields), {"Authorization": f"Bearer {TOKEN}"}
                )
                return str(json.load(web.getresponse()).get("error", "accepted"))

        control.ask(pulse.folder, {"command": "say", "text": "This loads the voice."})
        time.sleep(10)
        before, memory = status(), megabytes(daemon.pid, "VmRSS")
        began, delay = time.monotonic(), math.inf

        def send_one(number: int) -> str:
            nonlocal delay
            if number == 300:  # while the mailbox is still filling
                sent_at, answer = time.monotonic(), send(SMOKE)
                while SMOKE["text"] not in str(read_events(pulse.events, "say")):
                    if time.monotonic() > sent_at + 10:
                        return f"critical: {answer}, and LOST"
                    time.sleep(0.01)
                delay = time.monotonic() - sent_at
                return f"critical: {answer}"
            priority = ("low", "medium", "high")[number % 3]
            return send({"text": f"Job {number} has ended", "priority": priority, "from": "cron"})

        with ThreadPoolExecutor(SENDERS) as pool:
            answers = Counter(pool.map(send_one, range(COUNT)))
        seconds = time.monotonic() - began
        time.sleep(10)
        after = status()

        print(f"{COUNT:,} notices by {way} from {SENDERS} threads in {seconds:.1f} s")
        for answer, count in answers.most_common():
            print(f"{count:>6}  {answer}")
        print("mailbox:", json.dumps(after["mailbox"]))
        print(f"the critical one: began within {delay:.2f} s")
        print(
            f"daemon's memory: {memory:.0f} MB before, {megabytes(daemon.pid, 'VmRSS'):.0f} after"
        )
        dropouts = after["audio"]["dropouts"] - before["audio"]["dropouts"]
        print(f"dropouts: {dropouts} (real-time priority: {after['audio']['realtime_priority']})")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "socket")
