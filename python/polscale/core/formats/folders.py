"""Which of a folder's files are its table: Parquet parts, or text files."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from polscale.core.errors import InputError, listing
from polscale.core.formats.part import format_of
from polscale.core.progress import log

PARQUET = (".parquet", ".pq")
DOCUMENTS = (".doc", ".docx", ".odt", ".pdf", ".rtf")
MOST_FILES = 2_000_000


def folder_files(folder: Path) -> tuple[list[Path], Counter[str]]:
    """The files to read, and a count of the others. Hidden files and folders are neither."""
    by_format: dict[str, list[Path]] = {}
    for number, file in enumerate(_walk(folder, set())):
        if number == MOST_FILES:
            raise InputError(
                f"{folder} has over {MOST_FILES:,} files, which is the limit. Make a table of them."
            )
        by_format.setdefault(format_of(file), []).append(file)
    texts = by_format.get(".txt", [])
    parts = sorted(file for suffix in PARQUET for file in by_format.get(suffix, []) if file.parent == folder)
    files = parts if len(parts) >= len(texts) else texts
    chosen = set(files)
    others = sorted(file for group in by_format.values() for file in group if file not in chosen)
    if files is texts or not files:
        _check_converted(others, texts, folder)
    if others:
        kind, names = "Parquet" if files is parts else ".txt", (file.relative_to(folder) for file in others)
        log.info(f"Reading the {kind} files in {folder}, and not {listing(names, 5)}.")
    return files, +Counter({"other files in a folder": len(others)})


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: (entry.is_symlink(), entry.name))
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name in (
            "__MACOSX",
            "Thumbs.db",
            "desktop.ini",
            "_SUCCESS",
        ):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, seen)
        else:
            yield folder / entry.name


def _check_converted(others: list[Path], texts: list[Path], folder: Path) -> None:
    """Refuse to read the text files if the documents, or most of the folder, would be left behind."""
    converted = {name for file in texts if others for name in (file.stem, file.stem.rpartition(".")[0])}
    left = [file.relative_to(folder) for file in others if file.stem not in converted]
    if documents := [file for file in left if format_of(file) in DOCUMENTS]:
        raise InputError(
            f"{folder} has documents that are not plain text: {listing(documents, 3)}. "
            "Save each as .txt (pdftotext and pandoc do so in bulk), or move it out of the folder."
        )
    if parts := [file for file in left if format_of(file) in PARQUET and "=" in file.parent.name]:
        raise InputError(
            f"{folder} is Parquet that is partitioned into folders such as {parts[0].parent}. "
            "Save it without partitions, since its files lack those columns."
        )
    if len(left) > len(texts) or not texts:
        found = f"mostly files such as {left[0]}" if left else "no files"
        raise InputError(
            f"{folder} has {found}, and a folder is read only for its .txt or Parquet files. "
            f"Name those to read, as in {folder / '*.csv'}."
        )
