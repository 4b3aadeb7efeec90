"""Scenarios with notices in them."""

import json

CHAT = "and then we drove all the way round the lake"


def notify(at, text, priority="medium", **fields):
    """Its id is its text, unless one is given."""
    fields["from"] = fields.pop("sender", None)
    return {"at": at, "notify": {"text": text, "priority": priority, "id": text[:100], **fields}}


def hear(at, text):
    return {"at": at, "hear": text}


def chatter(start, end):
    return [hear(at, CHAT) for at in range(start, end + 1, 4)]


def write_scenario(folder, lines, until):
    """In order of time."""
    rows = sorted([*lines, {"at": until}], key=lambda row: row["at"])
    (folder / "scenario.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / "scenario.jsonl"


class Day(list):
    def of(self, kind):
        return [event for event in self if event["event"] == kind]

    @property
    def said(self):
        return [event["text"] for event in self.of("say")]

    def times(self, words):
        return [event["t"] for event in self.of("say") if words in event["text"]]

    def outcomes(self, notice_id):
        return [event["outcome"] for event in self.of("notice") if event["id"] == notice_id]

    def reasons(self, notice_id):
        return " ".join(e["reason"] for e in self.of("notice") if e["id"] == notice_id)
