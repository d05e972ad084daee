"""Stop lists: the ones beside this file, those of other languages, or the user's."""

import re
from collections.abc import Iterable
from pathlib import Path

from polscale.core.decoding import read_text
from polscale.core.errors import InputError, listing
from polscale.core.options import several
from polscale.core.tables import PathLike
from polscale.corpus.languages import OTHERS

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.txt"))}
PUBLISHED = {language.name: language for language in OTHERS}


def read_stopwords(lists: PathLike | Iterable[PathLike]) -> list[str]:
    """The words and phrases of the named lists and files, where "none" names an empty list.

    A file separates its entries with line breaks, commas, semicolons or tabs; `#` starts a comment.
    """
    entries: set[str] = set()
    for name in several(lists):
        if name.lower() == "none":
            continue
        path = BUILT_IN.get(name.lower(), Path(name).expanduser())
        if path.is_file():
            text = path.read_text("utf-8") if name.lower() in BUILT_IN else read_text(path)
            entries.update(entry.strip() for entry in re.split(r"[,;\t\r\n]|#.*", text))
        elif name.lower() in PUBLISHED:
            entries.update(PUBLISHED[name.lower()].stopwords())
        else:
            names = listing([*BUILT_IN, "none", *PUBLISHED], 30)
            raise InputError(f'--stopwords takes a file or one of {names}; "{name}" is neither.')
    return sorted(entries - {""})
