"""Every reader, on every way of saving a table: the clean file's result, or a message naming the cause."""

import csv
import io
import json
import re
from functools import cache

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from polscale import InputError, evidence_regress
from polscale.api.evidence.inputs import open_corpus
from polscale.core.congress import party_label
from polscale.core.tables import read_table
from polscale.corpus.read import read_corpus
from polscale.evidence.labels import read_labels
from polscale.hearings.corrections import read_corrections
from polscale.ideal.design import read_design
from polscale.ideal.matching import match_scores
from polscale.members.legislators import Legislators
from polscale.members.read import member_files, read_legislators

IDS = ["007", "7", "3000000000", "1e5"]
NAMES = ["NA", "null", "Zoë Oak", "Ann Elm"]
PARTIES = ["R", "R", "R", "D"]
TEXTS = ['Señor, "yes"; no.', "=1+1 is two.", "Taxes rose 3,5%.", "We shall see."]
VARIABLES = {
    "doc_id": IDS,
    "speaker": NAMES,
    "party": PARTIES,
    "period": ["100", "99", "100", "99"],
    "date": ["1987-01-31", "1985-02-01", "1988-12-13", "1986-06-07"],
    "weight": ["0.5", "1.25", "2", "3"],
}
SPEECHES = VARIABLES | {"text": TEXTS}
COUNTS = {"doc": IDS * 2, "feature": ["NA"] * 4 + ["null"] * 4, "count": [*"1234567", "0.5"]}
SCORES = {
    "speaker": [f"{NAMES[n % 4]}{' ' * (n % 12 > 3)}{'x' * (n % 12 // 4)}" for n in range(96)],
    "party": ["RD"[n % 2] for n in range(96)],
    "congress": [str(98 + n // 24) for n in range(96)],
    "chamber": ["House"] * 96,
    "committee": ["Budget" if n % 5 else "Règles" for n in range(96)],
    "minority": [str((n + n // 48) % 2) for n in range(96)],
    "score": [str(n * 37 % 101 / 128) for n in range(96)],
}
MEMBERS = {
    "congress": ["99", "100", "99", "100"],
    "chamber": ["Senate"] * 4,
    "bioguide_id": ["O000001", "O000001", "E000002", "E000002"],
    "bioname": ["OAK, Zoë", "OAK, Zoë", "ELM, Ann", "ELM, Ann"],
    "state_abbrev": ["VT", "VT", "ME", "ME"],
    "party_code": ["200", "200", "100", "100"],
    "nominate_dim1": ["0.25", "0.5", "-0.125", "-0.75"],
}


def design(corpus):
    by_period = read_design(corpus.documents, None, None, None, None)
    by_year = read_design(corpus.documents, None, None, "year", None)
    frame = by_period.frame.rename(columns=str.lower)
    return {
        **frame[["doc_id", "speaker", "weight"]].to_dict("list"),
        "party": list(map(party_label, frame["party"])),
        "order": by_period.periods,
        "years": by_year.frame["period"].tolist(),
    }


def speeches(path):
    corpus = read_corpus(path)
    return design(corpus) | {"text": corpus.content.tolist()}


def documents(path):
    return design(read_corpus(pd.DataFrame(COUNTS).astype({"count": float}), documents=path))


def counts(path):
    corpus = read_corpus(path)
    matrix, ids = corpus.content.matrix.toarray(), corpus.documents.frame["doc_id"]
    return {"doc_id": ids.tolist()} | pd.DataFrame(matrix, columns=corpus.content.terms).to_dict("list")


def sentences(path):
    source = open_corpus(path, None, "sentence", (), ())
    rows = pa.concat_tables(source.sentences())
    return {"doc_id": rows[source.key[0]].to_pylist(), "text": source.texts(rows).tolist()}


def labels(path):
    return read_labels(path).table[["text", "label"]].to_dict("list")


def scores(path):
    fit = evidence_regress(path)
    return {
        "estimate": fit.coefficients["estimate"].round(9).tolist(),
        "lost": sum(fit.run["dropped"].values()),
    }


def outside_scores(path):
    fit = pd.DataFrame({"period": [99, 100], "speaker": NAMES[2:], "party": ["R", "D"]})
    options = dict.fromkeys(["score", "id", "name", "congress", "chamber"])
    matched = match_scores(fit.assign(estimate=0.0, std_error=1.0), read_table(path), **options)
    return {"score": matched["score"].tolist()}


def members(path):
    people = read_legislators(tuple(member_files(path).items())).by_id.values()
    return {"name": [person.name for person in people], "terms": [person.rows for person in people]}


def corrections(path):
    found = [item for items in read_corrections(read_table(path), Legislators([])).values() for item in items]
    return {"hearing_id": [item.hearing_id for item in found], "all": found}


DESIGN = {"doc_id": IDS, "speaker": NAMES, "party": PARTIES, "order": [99, 100], "weight": [0.5, 1.25, 2, 3]}
# Each reader's table, and what is planted in it.
READERS = {
    speeches: (SPEECHES, DESIGN | {"text": TEXTS, "years": [1987, 1985, 1988, 1986]}),
    documents: (VARIABLES, DESIGN),
    counts: (COUNTS, {"doc_id": IDS, "NA": [1, 2, 3, 4], "null": [5, 6, 7, 0.5]}),
    sentences: (SPEECHES, {"doc_id": IDS, "text": TEXTS}),
    labels: ({"label": list("1001"), "text": TEXTS}, {"text": TEXTS, "label": [1, 0, 0, 1]}),
    scores: (SCORES, {"lost": 0}),
    outside_scores: (MEMBERS, {"score": [0.25, -0.75]}),
    members: (MEMBERS, {"name": ["Zoë Oak", "Ann Elm"]}),
    corrections: (
        {"speaker_label": NAMES, "hearing_id": IDS, "turn": list("1234"), "role": ["witness"] * 4},
        {"hearing_id": IDS},
    ),
}


def text(rows, delimiter=",", lineterminator="\n"):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, lineterminator=lineterminator).writerows(rows)
    return saved.getvalue()


def with_cells(rows, pattern, replacement):
    return [rows[0], *([re.sub(pattern, replacement, cell) for cell in row] for row in rows[1:])]


def with_parties(rows):
    spellings = iter(["r ", "Republican"])
    return [[next(spellings, "R") if cell == "R" else cell for cell in row] for row in rows]


def with_strays(rows, closed):
    """Rows whose last cells are plain, but for a quote before one and perhaps another two rows on."""
    ends = ['"a', "b", 'c"' if closed else "c"]
    return text(rows[:1]) + "".join(f"{n}," * (len(rows[0]) - 1) + f"{end}\n" for n, end in enumerate(ends))


def typed(rows):
    def value(cell):
        return json.loads(cell) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell) else cell

    return [rows[0], *([value(cell) for cell in row] for row in rows[1:])]


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell in (cell for row in book.active.iter_rows() for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(saved)
    return saved.getvalue()


def stata(rows):
    saved = io.BytesIO()
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    numbers = {name: pd.to_numeric(frame[name]) for name in frame if name in ("weight", "count", "score")}
    frame.assign(**numbers).to_stata(saved, write_index=False, version=118)
    return saved.getvalue()


DATE = r"^(\d{4})-(\d\d)-(\d\d)$"
FORMS = {
    "clean.csv": text,
    "semicolons.csv": lambda rows: text(rows, ";"),
    "tabs.txt": lambda rows: text(rows, "\t"),
    "decimal commas.csv": lambda rows: text(with_cells(rows, r"^(-?\d+)\.(\d+)$", r"\1,\2"), ";"),
    "BOM.csv": lambda rows: text(rows).encode("utf-8-sig"),
    "Windows-1252.csv": lambda rows: text(rows).encode("cp1252"),
    "UTF-16.txt": lambda rows: text(rows, "\t", "\r\n").encode("utf-16"),
    "two encodings.csv": lambda rows: text(rows[:3]).encode() + text(rows[3:]).encode("cp1252"),
    "CRLF.csv": lambda rows: text(rows, ",", "\r\n"),
    "titles.csv": lambda rows: text([["Our data", "May 2003"], [], *rows]),
    "empty rows.csv": lambda rows: text([rows[0], [], rows[1], [""] * len(rows[0]), *rows[2:], [" "]]),
    "headers.csv": lambda rows: text(
        [[f" {name.upper()} ".replace("_", " ") for name in rows[0]], *rows[1:]]
    ),
    "day first.csv": lambda rows: text(with_cells(rows, DATE, r"\3.\2.\1")),
    "month first.csv": lambda rows: text(with_cells(rows, DATE, r"\2/\3/\1")),
    "parties.csv": lambda rows: text(with_parties(rows)),
    "row names.csv": lambda rows: text([[n or "", *row] for n, row in enumerate(rows)]),
    "titles.xlsx": lambda rows: workbook([["Our data"], [], *typed(rows)]),
    "records.jsonl": lambda rows: "\n".join(
        json.dumps(dict(zip(rows[0], row, strict=True))) for row in typed(rows)[1:]
    ),
    "stata.dta": stata,
    "one quote.csv": lambda rows: with_strays(rows, closed=False),
    "two quotes.csv": lambda rows: with_strays(rows, closed=True),
    "cut.xlsx": lambda rows: workbook([*rows, [*rows[1][:-1], "a" * 32_767]]),
}
REFUSED = {
    "one quote.csv": "unmatched quote in the row that starts on line 2",
    "two quotes.csv": "unmatched quote on line 2 and another on line 4",
    "cut.xlsx": "Excel cut off at 32,767",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    @cache
    def read(reader, form):
        columns = READERS[reader][0]
        content = FORMS[form]([list(columns), *map(list, zip(*columns.values(), strict=True))])
        path = tmp_path_factory.mktemp("form") / form
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(path)

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("reader", READERS)
def test_the_clean_result_or_the_cause(reader, form, read):
    if form in REFUSED:
        with pytest.raises(InputError, match=REFUSED[form]):
            read(reader, form)
    else:
        assert read(reader, form) == read(reader, "clean.csv") | READERS[reader][1]


@pytest.mark.parametrize("reader", [speeches, documents])
def test_a_repeated_id_is_named(reader, tmp_path):
    pd.DataFrame(READERS[reader][0] | {"doc_id": [*IDS[:3], "007"]}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match='repeats ids in "doc_id": 007'):
        reader(tmp_path / "a.csv")
