"""The token table. It starts as the 256 bytes, and grows pieces, words and pairs of words."""

import re
from collections.abc import Iterable

BYTES = 256
CAPACITY = 1024
LINE_END = ord("\n")
_LONGEST = 24  # bytes
_CHUNK = re.compile(rb" ?[a-z'\x80-\xff]+| ?[0-9]|.", re.DOTALL)


def chunks(text: str) -> list[bytes]:
    """Words with the space before them, digits and marks. Case is not modelled."""
    return _CHUNK.findall(text.lower().encode(errors="replace"))


class Tokens:
    def __init__(self, grown: Iterable[bytes] = ()) -> None:
        self.pieces = [*(bytes([byte]) for byte in range(BYTES)), *grown]
        """A token's number is its place here. A retired one leaves an empty piece."""
        self._ids = {piece: token for token, piece in enumerate(self.pieces) if piece}

    def __len__(self) -> int:
        return len(self._ids)

    def __contains__(self, piece: bytes) -> bool:
        return piece in self._ids

    def encode(self, text: str) -> list[int]:
        parts, tokens, at = chunks(text), [], 0
        while at < len(parts):
            if (pair := self._ids.get(b"".join(parts[at : at + 2]))) is not None:
                tokens.append(pair)
                at += 2
            else:
                tokens += self.split(parts[at])
                at += 1
        return tokens

    def split(self, chunk: bytes) -> list[int]:
        """The longest piece first."""
        tokens = []
        while chunk:
            end = min(len(chunk), _LONGEST)
            while chunk[:end] not in self._ids:
                end -= 1
            tokens.append(self._ids[chunk[:end]])
            chunk = chunk[end:]
        return tokens

    def decode(self, tokens: Iterable[int]) -> str:
        return b"".join(self.pieces[token] for token in tokens).decode(errors="replace")

    def add(self, piece: bytes) -> int | None:
        """Its number, unless it is known, is too long, or finds no room."""
        if piece in self._ids or len(piece) > _LONGEST or len(self) == CAPACITY:
            return None
        if len(self) == len(self.pieces):
            self.pieces.append(b"")
        token = self._ids[piece] = self.pieces.index(b"")
        self.pieces[token] = piece
        return token

    def retire(self, token: int) -> None:
        del self._ids[self.pieces[token]]
        self.pieces[token] = b""
