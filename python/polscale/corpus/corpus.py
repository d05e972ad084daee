"""A corpus as it was read: its documents' variables, and their texts, tokens or counts."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.filters import Where
from polscale.core.tables import Table, column_key
from polscale.corpus.counts import Counts
from polscale.corpus.paragraphs import paragraphs_of
from polscale.corpus.tokens import Tokens


@dataclass
class Corpus:
    """`documents` and `content` have a row for each document. `dropped` counts losses by reason."""

    documents: Table
    content: pd.Series | Tokens | Counts
    dropped: Counter[str] = field(default_factory=Counter)
    form: str = "a table of texts"
    name: str = ""  # The input, where `documents` may be named after a table of variables.
    roles: dict[str, str] = field(default_factory=dict)  # The input's header for the text, the id and so on.
    parents: np.ndarray | None = None  # Where the documents are paragraphs, the number of each one's text.
    n_words: int | None = None  # Known once the texts have been cut into words.

    @property
    def counted(self) -> bool:
        return isinstance(self.content, Counts)

    def take(self, rows: np.ndarray) -> "Corpus":
        """The documents at these positions. They keep their index, so that messages name the input's rows."""
        return replace(
            self,
            documents=replace(self.documents, frame=self.documents.frame.iloc[rows]),
            content=self.content.take(rows),
            parents=None if self.parents is None else self.parents[rows],
        )

    def filtered(self, where: Where) -> "Corpus":
        if not where:
            return self
        for test in where.conditions:
            if column_key(test.column) == column_key(self.roles.get("text", "")) and not self.documents.find(
                test.column
            ):
                raise InputError(
                    f'--where "{test}" names the texts, and it tests only their variables. '
                    "Empty texts are dropped without it; to choose others, add a column that marks them."
                )
        return self.take(np.flatnonzero(where.mask(self.documents, self.dropped, "documents")))

    def in_paragraphs(self) -> "Corpus":
        """Each paragraph as a document, with the id `parent#number` and its parent's variables."""
        if not isinstance(self.content, pd.Series):
            raise InputError(f"--paragraphs needs whole texts, and the input is {self.form}.")
        texts = self.content.astype("str").fillna("")
        check_memory(4.5 * texts.nbytes, "Splitting the texts", "Keep fewer of them with --where.")
        pieces = [paragraphs_of(text) for text in texts]
        sizes = np.array(list(map(len, pieces)))
        self.dropped["documents with no text to split"] += int((sizes == 0).sum())
        if not sizes.any():
            raise InputError(f"Every text of {self.documents.name} is empty. Name the texts with --text.")
        parents = np.repeat(np.arange(len(sizes)), sizes)
        numbers = pd.Series(np.arange(len(parents)) - (sizes.cumsum() - sizes)[parents] + 1)
        frame = self.documents.frame.iloc[parents].reset_index(drop=True)
        ids = frame.pop("doc_id")
        own = {"doc_id": ids + "#" + numbers.astype("str"), "parent_id": ids, "paragraph": numbers}
        return replace(
            self,
            documents=replace(self.documents, frame=beside(pd.DataFrame(own), frame)),
            content=pd.Series([piece for text in pieces for piece in text], dtype="str"),
            parents=parents,
        )


def beside(frame: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Carry a user's columns along, renaming any that would hide one of ours."""
    taken = {column_key(name) for name in frame.columns}
    names = {name: f"input_{name}" for name in others.columns if column_key(name) in taken}
    while clashes := [name for name, new in names.items() if new in others.columns]:
        names |= {name: f"input_{names[name]}" for name in clashes}
    return pd.concat([frame, others.rename(columns=names)], axis="columns")
