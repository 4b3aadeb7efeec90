"""A client of PulseAudio or PipeWire, through libpulse, whose simple API cannot pin a stream."""

import ctypes
import os
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p
from typing import Any

from lyra_voice.core.sound import FRAME, RATE

# As in PulseAudio's headers.
_CONTEXT_READY, _STREAM_READY, _NO_AUTOSPAWN, _FLOAT32 = 4, 2, 1, 5
_DONT_MOVE, _ADJUST_LATENCY, _ANY = 0x200, 0x2000, 0xFFFF_FFFF
_FRAME_BYTES = FRAME * 2 * 4


class _ServerInfo(ctypes.Structure):
    _fields_ = (
        ("names", c_char_p * 4),
        ("sample_spec", c_uint32 * 3),
        ("sink", c_char_p),
        ("source", c_char_p),
    )


_OnServerInfo = ctypes.CFUNCTYPE(None, c_void_p, ctypes.POINTER(_ServerInfo), c_void_p)


def library() -> ctypes.CDLL:
    """Raises `OSError` where it is not installed."""
    pulse = ctypes.CDLL("libpulse.so.0")
    for name in ("mainloop_new", "mainloop_get_api", "context_new", "stream_new"):
        getattr(pulse, f"pa_{name}").restype = c_void_p
    pulse.pa_context_get_server_info.restype = c_void_p
    return pulse


class Connection:
    """If the server is not there, or goes, it has no defaults and its recordings end."""

    def __init__(self, pulse: ctypes.CDLL, server: str) -> None:
        self._pulse = pulse
        self._loop = c_void_p(pulse.pa_mainloop_new())
        api = c_void_p(pulse.pa_mainloop_get_api(self._loop))
        self._context = c_void_p(pulse.pa_context_new(api, b"Lyra"))
        pulse.pa_context_connect(self._context, os.fsencode(server), _NO_AUTOSPAWN, None)
        while 0 < self._state() < _CONTEXT_READY:
            self._wait()

    def close(self) -> None:
        self._pulse.pa_context_disconnect(self._context)
        self._pulse.pa_context_unref(self._context)
        self._pulse.pa_mainloop_free(self._loop)

    def defaults(self) -> tuple[str, str]:
        """The names of the default sink and source."""
        names: list[str] = []

        def take(_context: int, info: Any, _data: int) -> None:
            given = (info.contents.sink, info.contents.source) if info else (None, None)
            names.extend(os.fsdecode(name or b"") for name in given)

        callback = _OnServerInfo(take)
        if operation := self._pulse.pa_context_get_server_info(self._context, callback, None):
            while not names and self._state() == _CONTEXT_READY:
                self._wait()
            self._pulse.pa_operation_unref(c_void_p(operation))
        return (names[0], names[1]) if names else ("", "")

    def record(self, source: str, title: str) -> Iterator[bytes]:
        """Stereo float frames. It ends with the source, where others are moved to a microphone."""
        pulse, form = self._pulse, (c_uint32 * 3)(_FLOAT32, RATE, 2)
        buffers = (c_uint32 * 5)(_ANY, _ANY, _ANY, _ANY, _FRAME_BYTES)
        if not (stream := c_void_p(pulse.pa_stream_new(self._context, title.encode(), form, None))):
            return
        sound, start, size = b"", c_void_p(), c_size_t()
        try:
            flags = _DONT_MOVE | _ADJUST_LATENCY
            pulse.pa_stream_connect_record(stream, os.fsencode(source), buffers, flags)
            while 0 < pulse.pa_stream_get_state(stream) <= _STREAM_READY:
                self._wait()
                while not pulse.pa_stream_peek(stream, byref(start), byref(size)) and size:
                    sound += ctypes.string_at(start, size.value) if start else bytes(size.value)
                    pulse.pa_stream_drop(stream)
                while len(sound) >= _FRAME_BYTES:
                    yield sound[:_FRAME_BYTES]
                    sound = sound[_FRAME_BYTES:]
        finally:
            pulse.pa_stream_unref(stream)

    def _state(self) -> int:
        return int(self._pulse.pa_context_get_state(self._context))

    def _wait(self) -> None:
        self._pulse.pa_mainloop_iterate(self._loop, True, None)
