"""Finding transcripts in files, folders and zips, and reading each as plain text."""

import gzip
import hashlib
import html
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from polscale.core.decoding import decode
from polscale.core.errors import InputError, listing

# GPO has published some 45,000 hearings, of about 250 kB each.
MAX_BYTES, MAX_ZIP_BYTES, MAX_FILES = 100_000_000, 50_000_000_000, 1_000_000
_TRANSCRIPT = re.compile(r"\.(html?|txt)(\.gz)?$", re.I)
_MARKUP = re.compile(r"</?(?:html|body|pre|head|doc|sup|inf|all|[a-z]+-[a-z/-]+|bullet|a(?: [^<>]*)?)>", re.I)
_CONTROL = bytes(code for code in [*range(32), 127] if code not in b"\t\n\r")


class Source(NamedTuple):
    """A transcript and the MODS record beside it: two absolute paths, or two names inside `archive`.

    `name` is the transcript as the user knows it, which a worker in another folder could not open.
    """

    name: str
    file: str
    mods: str | None = None
    archive: Path | None = None


class Contents(NamedTuple):
    transcript: bytes
    mods: bytes | None

    def checksums(self) -> list[str]:
        return [hashlib.sha256(data).hexdigest() for data in self if data is not None]


def find_sources(paths: list[Path]) -> tuple[list[Source], list[str]]:
    """Every transcript under `paths`, in order of name, and the names of the files of other kinds."""
    entries = list(islice((entry for path in paths for entry in _entries(path)), MAX_FILES + 1))
    if len(entries) > MAX_FILES:
        raise InputError(f"There are over {MAX_FILES:,} files in {listing(paths, 3)}. Name fewer.")
    if not (sources := [entry for entry in entries if isinstance(entry, Source)]):
        raise InputError(f"There is no .htm, .html or .txt transcript in {listing(paths, 3)}.")
    return sources, [entry for entry in entries if isinstance(entry, str)]


def read_source(source: Source) -> Contents:
    """The bytes of a transcript and of its MODS record, decompressed."""
    if source.archive is None and source.file.lower().endswith(".zip"):
        raise InputError("it is not a whole zip file")
    try:
        transcript = _read(source.archive, source.file)
        return Contents(transcript, _read(source.archive, source.mods) if source.mods else None)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, gzip and zlib have no base class for damage.
        raise InputError(f"it cannot be read: {error}") from error


def checksums_of(source: Source) -> list[str]:
    """What says whether a transcript or its MODS record has changed. One that cannot be read has none."""
    try:
        return read_source(source).checksums()
    except InputError:
        return []


def plain_text(data: bytes) -> str:
    """GPO's text without its markup, and with its lines where they were.

    An .htm is this text inside <pre>, with nothing escaped, so an HTML parser would lose parts of it.
    """
    # Control bytes are typesetters' codes. They are half of each letter in UTF-16, so that is decoded first.
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = decode(data).encode()
    data = data.translate(None, _CONTROL)
    if data.isascii():
        text = data.decode("ascii")
    else:
        text = unicodedata.normalize("NFC", decode(data)).replace("\xa0", " ").replace("\xad", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _MARKUP.sub("", _as_wrapped(text)).replace("\t", "    ")
    return re.sub(r"&(?:amp|lt|gt|quot|apos|#\w+);", lambda entity: html.unescape(entity[0]), text)


def _as_wrapped(text: str) -> str:
    """GPO ends a line with a space only where it wraps. Editors strip those spaces, or pad every line."""
    spaced, lines = text.count(" \n"), text.count("\n")
    if spaced < lines / 500:
        return re.sub(r"\n(?<=[^\s-]\n)(?=\S)", " \n", text)
    return text if re.search(r"\n(?<=\S\n)", text) else text.replace(" \n", "\n")


def _entries(path: Path) -> Iterator[Source | str]:
    for file in sorted(file for file in path.rglob("*") if not file.is_dir()) if path.is_dir() else [path]:
        if _is_mods(file.name) or (file != path and _is_hidden(file.relative_to(path))):
            continue
        if file.suffix.lower() == ".zip":
            yield from _zip_entries(file)
        elif file == path or _TRANSCRIPT.search(file.name):
            mods = next((str(mods.absolute()) for mods in _mods_names(file) if mods.is_file()), None)
            yield Source(_name(file), str(file.absolute()), mods)
        else:
            yield _name(file)


def _zip_entries(path: Path) -> Iterator[Source | str]:
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {item.filename: item.file_size for item in archive.infolist() if not item.is_dir()}
    except (zipfile.BadZipFile, OSError):
        yield Source(_name(path), str(path.absolute()))  # It is reported with the others, when it fails.
        return
    if sum(size for name, size in sizes.items() if _TRANSCRIPT.search(name)) > MAX_ZIP_BYTES:
        raise InputError(
            f"{path} unpacks to over {MAX_ZIP_BYTES // 10**9} GB of text, several times all the hearings "
            "that GPO has published. Check the file, or split it."
        )
    absolute = path.absolute()
    for name in sorted(sizes):
        if _is_hidden(Path(name)) or _is_mods(name):
            continue
        beside = (mods.as_posix() for mods in _mods_names(Path(name)))
        mods = next((candidate for candidate in beside if candidate in sizes), None)
        shown = f"{_name(path)}/{name}"
        yield Source(shown, name, mods, absolute) if _TRANSCRIPT.search(name) else shown


def _name(path: Path) -> str:
    """A path for a table. One unpacked from an old Windows zip need not be valid Unicode."""
    return str(path).encode(errors="backslashreplace").decode()


def _mods_names(file: Path) -> list[Path]:
    stem = _TRANSCRIPT.sub("", file.name)
    names = [
        file.with_name(stem + end) for end in (".mods.xml", ".mods.xml.gz", "-mods.xml", "_mods.xml", ".xml")
    ]
    # A govinfo package keeps mods.xml at its top and the transcript under html/.
    return [*names, (file.parent.parent if file.parent.name == "html" else file.parent) / "mods.xml"]


def _is_mods(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(".xml")


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


@lru_cache(maxsize=1)
def _open_zip(path: Path, changed: int) -> zipfile.ZipFile:
    """Opening a zip reads its whole index, so the last one stays open until it changes."""
    return zipfile.ZipFile(path)


def _read(path: Path | None, name: str) -> bytes:
    archive = _open_zip(path, path.stat().st_ctime_ns + path.stat().st_mtime_ns) if path else None
    size = archive.getinfo(name).file_size if archive else Path(name).stat().st_size
    if size <= MAX_BYTES:
        with archive.open(name) if archive else Path(name).open("rb") as file:
            data = (gzip.GzipFile(fileobj=file) if name.lower().endswith(".gz") else file).read(MAX_BYTES + 1)
        if len(data) <= MAX_BYTES:
            return data
    raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB, which no transcript is")
