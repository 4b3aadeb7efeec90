"""Seeded, ill-behaved input. `LYRA_FUZZ=100` makes each test try a hundred times as much."""

import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

odd_text = st.one_of(
    st.text(max_size=30),
    st.text(st.characters(codec=None, categories=("Cs", "Cc", "Nd", "No", "Ll")), max_size=8),
    st.sampled_from(["", " ", "Hello", "a\ud800", "a\0", "{", "{0}", "%s", "é" * 1001, "9" * 5000]),
)
json_values = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), odd_text, st.just(10**400)),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd_text, inner, max_size=2),
    max_leaves=3,
)


def fuzzed(examples, values):
    """They go to the test's last argument."""
    budget = settings(
        max_examples=examples * int(os.environ.get("LYRA_FUZZ", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: budget(given(values)(test))


def objects(**fields):
    """Well formed, or with one field that is anything at all, or missing."""
    whole, name = st.fixed_dictionaries(fields), st.sampled_from([*fields, "other"])
    return st.one_of(
        whole,
        st.builds(lambda given, name, value: given | {name: value}, whole, name, json_values),
        st.builds(lambda given, name: {n: given[n] for n in given if n != name}, whole, name),
    )


def json_lines(values):
    """As bytes: mostly those, but also cut short, and things that are not JSON."""
    lines = values.map(lambda value: json.dumps(value).encode())
    return st.one_of(
        lines,
        lines.map(lambda line: b" " + line),
        st.builds(lambda line, end: line[:end], lines, st.integers(0, 40)),
        json_values.map(lambda value: json.dumps(value).encode()),
        st.binary(max_size=20) | st.sampled_from([b"[" * 9000, b'{"at":' + b"9" * 5000 + b"}"]),
    )
