"""The result of `polscale inspect`, and what it prints."""

import textwrap
from pathlib import Path

import pandas as pd

from polscale.api.result import Result
from polscale.api.summary import format_dropped, format_table
from polscale.core.errors import listing

COMMANDS = {"ideal": "`ideal fit`", "scale": "`scale`"}
WIDTH = 110
SHOWN_COLUMNS = 30
SHOWN_PERIODS = 40
SHOWN_PROBLEMS = 3
TERM_ROWS, TERM_COLUMNS = 10, 3


class Inspection(Result):
    """A dry run, with the tables `columns`, `steps`, `periods` and `terms`.

    `run["problems"]` lists why the fit would refuse the corpus. If `ideal`'s thresholds leave no term,
    `unfiltered_terms` has the terms before them.
    """

    def summary(self) -> str:
        dropped = format_dropped(self.run["dropped"]).replace("Dropped\n", "Dropped, in order\n")
        sections = [
            self._read(),
            self._preparation(),
            dropped,
            self._periods(),
            self._terms(),
            self._verdict(),
        ]
        return "\n\n".join(filter(None, sections))

    def _read(self) -> str:
        read, table = self.run["read"], self["columns"]
        size = f"{read['n_documents']:,} documents" + (
            f" and {read['n_terms']:,} terms" if read["n_terms"] else ""
        )
        shown = table.head(SHOWN_COLUMNS).rename(columns=lambda name: name.removeprefix("n_"))
        shown["empty"] = shown["empty"].where(shown["empty"] > 0).astype("Int64")
        lines = [read["name"], f"Read as {read['form']}, with {size}", "", format_table(shown)]
        if len(table) > SHOWN_COLUMNS:
            lines.append(f"  ... and {len(table) - SHOWN_COLUMNS:,} more columns")
        return "\n".join(lines)

    def _preparation(self) -> str:
        settings, read = self.settings, self.run["read"]
        other = next(method for method in COMMANDS if method != settings["method"])
        lines = [f"Prepared as by {COMMANDS[settings['method']]} (--method {other} shows the other way)"]
        if not settings["ngrams"]:
            return f"{lines[0]}\n  The input is already counted, so its terms are used as they are."
        sizes = settings["ngrams"]
        facts = {
            "texts": f"{read['n_words']:,} words in {settings['language'].title()}"
            + (f", in {read['n_paragraphs']:,} paragraphs" if read["n_paragraphs"] else ""),
            "stop lists": listing(Path(name).name for name in settings["stopwords"]) or "none",
            "lemmas": settings["lemmas"],
            "terms": "single words" if sizes == [1] else f"runs of {' or '.join(map(str, sizes))} words",
        }
        return "\n".join([*lines, *(f"  {name:<12}{fact}" for name, fact in facts.items())])

    def _periods(self) -> str:
        periods, settings = self["periods"], self.settings
        noun = (
            "paragraphs"
            if settings["paragraphs"]
            else "speeches"
            if settings["method"] == "ideal"
            else "documents"
        )
        table = pd.DataFrame({"period": periods["period"].astype("str")})
        for header, name in {"speakers": "n_speakers", noun: "n_documents"}.items():
            if name in periods:
                table[header] = _parts(periods[name], periods[f"{name}_read"])
        table = table.assign(terms=periods["n_terms"], tokens=periods["n_tokens"])
        if len(table) > 1:
            room = max(30, WIDTH - len(format_table(table).partition("\n")[0]) - 2)
            table["commonest"] = [_within(terms, room) for terms in periods["top_terms"]]
        lines = format_table(table).splitlines()
        if len(table) > SHOWN_PERIODS:
            half = SHOWN_PERIODS // 2
            lines[1 + half : -half] = [f"  ... {len(table) - SHOWN_PERIODS:,} more"]
        return "\n".join(["Kept", *lines])

    def _terms(self) -> str:
        unfiltered = "unfiltered_terms" in self.tables
        terms = self["unfiltered_terms" if unfiltered else "terms"].head(TERM_ROWS * TERM_COLUMNS)
        if terms.empty:
            return ""
        terms = terms.rename(columns={"count": "uses", "n_documents": "documents"})
        blocks = [
            format_table(terms[first : first + TERM_ROWS]).splitlines()
            for first in range(0, len(terms), TERM_ROWS)
        ]
        lines = [
            "    ".join(block[row] for block in blocks if row < len(block)) for row in range(len(blocks[0]))
        ]
        return "\n".join(["Commonest terms" + ", before the thresholds" * unfiltered, *lines])

    def _verdict(self) -> str:
        problems, command = self.run["problems"], COMMANDS[self.settings["method"]]
        if not problems:
            return f"Nothing here would stop {command}."
        lines = [
            textwrap.fill(
                problem, WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
            )
            for problem in problems[:SHOWN_PROBLEMS]
        ]
        if len(problems) > SHOWN_PROBLEMS:
            lines.append(f"  ... and {len(problems) - SHOWN_PROBLEMS:,} more")
        return "\n".join([f"{command} would REFUSE this corpus", *lines])


def _parts(kept: pd.Series, read: pd.Series) -> list[str]:
    """Cells such as "98 of 100", with their numbers in line."""
    left, right = (len(f"{column.max():,}") for column in (kept, read))
    return [f"{part:>{left},} of {whole:>{right},}" for part, whole in zip(kept, read, strict=True)]


def _within(terms: str, room: int) -> str:
    return terms if len(terms) <= room else terms[: room + 2].rpartition(", ")[0]
