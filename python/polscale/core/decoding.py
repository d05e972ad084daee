"""Bytes into text: compression, encodings and line ends."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from polscale.core.errors import InputError

BLOCK_BYTES = 4_000_000
# The longest row, or text file. The King James Bible is 4 MB.
TEXT_BYTES = 200_000_000
# Text shrinks to a third and counts to a tenth, so a large file that grows by more than this is no table.
EXPANSION, EXPANDED_BYTES = 200, 1_000_000_000


def decode(data: bytes) -> str:
    """Text from bytes in UTF-8, Windows-1252, or whatever a byte-order mark announces."""
    from bs4.dammit import UnicodeDammit

    # Windows-1252 lacks five bytes. Latin-1 has all, so the library never goes on to guess.
    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup if data else ""  # type: ignore[return-value]


def read_text(path: Path) -> str:
    return read_utf8(path).decode()


def read_utf8(path: Path) -> bytes:
    """The whole of a text file, as `utf8_blocks` gives it."""
    text = b""
    for block in utf8_blocks(path):
        if len(text := text + block) > TEXT_BYTES:
            raise InputError(
                f"{path} holds over {TEXT_BYTES // 10**6} MB of text, which is the limit. Split it."
            )
    if is_binary(text):
        raise InputError(f"{path} is not plain text. Save it as text in UTF-8.")
    return text


def utf8_blocks(path: Path) -> Iterator[bytes]:
    """A file as UTF-8, a few megabytes of whole lines at a time, each line ending in a line feed."""
    try:
        room = max(EXPANDED_BYTES, EXPANSION * path.stat().st_size)
        with io.BufferedReader(pa.input_stream(path)) as stream:
            for block in _whole_lines(stream):
                if (room := room - len(block)) < 0:
                    raise InputError(
                        f"{path} expands to over {EXPANSION} times its size. Decompress it first."
                    )
                if len(block) >= TEXT_BYTES:
                    raise InputError(
                        f"{path} has a line of over {TEXT_BYTES // 10**6} MB, which is the limit."
                    )
                yield _plain(block)
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def is_binary(top: bytes) -> bool:
    """Whether a file starts as a workbook, Parquet, PDF or RTF does, or UTF-16 with no byte-order mark."""
    return top.startswith((b"PK\3\4", b"PAR1", b"%PDF", b"{\\rtf")) or top[:40].count(b"\0") > 3


def count_lines(block: bytes) -> int:
    """Several times as fast as `block.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _whole_lines(stream: io.BufferedReader) -> Iterator[bytes]:
    # UTF-16 cannot be cut at line breaks before it is decoded.
    if stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        wide = io.TextIOWrapper(stream, "utf-16")
        while text := wide.read(BLOCK_BYTES) + wide.readline(TEXT_BYTES):
            yield text.encode()
    else:
        while block := stream.read(BLOCK_BYTES) + stream.readline(TEXT_BYTES):
            yield block


def _plain(block: bytes) -> bytes:
    if not block.isascii():
        block = block.replace(codecs.BOM_UTF8, b"")  # Files joined end to end have one each.
        try:
            pa.array([block], pa.large_binary()).cast(pa.large_string())  # Faster than `block.decode`.
        except pa.ArrowInvalid:
            # Line by line, so that one row pasted from another file does not garble all the others.
            lines = block.splitlines(keepends=True)
            block = b"".join(line if line.isascii() else decode(line).encode() for line in lines)
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block if block.endswith(b"\n") else block + b"\n"
