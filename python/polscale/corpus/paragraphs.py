"""Cutting long documents into paragraphs. A text's pieces depend on that text alone, and lose no word."""

import re
from itertools import pairwise
from statistics import mode

from polscale.corpus.sentences import split_paragraph

# A paragraph of more words than this is cut, between sentences, into runs of about RUN_WORDS.
MOST_WORDS = 500
RUN_WORDS = 150
# Text is hard-wrapped at some width between these.
WIDTHS = range(30, 141)
# A line is full if the next word would have taken it past this share of the width. Letters vary in width.
FULL = 0.85

EMPTY_LINE = re.compile(r"\n\s*\n|\N{PARAGRAPH SEPARATOR}")
ENDS_SENTENCE = re.compile(r"[.?!:…]['\"\N{RIGHT SINGLE QUOTATION MARK}”»“)\]]*$")


def paragraphs_of(text: str) -> list[str]:
    """An empty line always ends a paragraph, and so does a line break that is not mere wrapping."""
    blocks = EMPTY_LINE.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    return [run for block in blocks for paragraph in _unwrapped(block) for run in _runs(paragraph)]


def _unwrapped(block: str) -> list[str]:
    lines = [line.rstrip() for line in block.split("\n") if line.strip()]
    if len(lines) < 2:
        return lines
    # One overlong line, such as an address on the web, does not set the width.
    width = sorted(map(len, lines))[len(lines) * 19 // 20]
    if width not in WIDTHS:
        return lines
    full = [len(line) + 1 + len(after.split()[0]) > FULL * width for line, after in pairwise(lines)]
    stops = [bool(ENDS_SENTENCE.search(line[-8:])) for line in lines[:-1]]
    if sum(fills and not stop for fills, stop in zip(full, stops, strict=True)) < len(full) / 3:
        return lines
    indents = [len(line) - len(line.lstrip()) for line in lines[1:]]
    margin, paragraphs = mode(indents), [[lines[0]]]
    for line, fills, stop, indent in zip(lines[1:], full, stops, indents, strict=True):
        if (stop and indent > margin) or (not fills and (stop or not line.lstrip()[0].islower())):
            paragraphs.append([])
        paragraphs[-1].append(line.strip())
    return list(map(" ".join, paragraphs))


def _runs(paragraph: str) -> list[str]:
    if len(paragraph) <= 2 * MOST_WORDS or len(words := paragraph.split()) <= MOST_WORDS:
        return [paragraph.strip()]
    runs: list[list[str]] = [[]]
    for sentence in map(str.split, split_paragraph(" ".join(words))):
        step = len(sentence) if len(sentence) <= MOST_WORDS - RUN_WORDS else RUN_WORDS  # No punctuation.
        for start in range(0, len(sentence), step):
            if len(runs[-1]) >= RUN_WORDS:
                runs.append([])
            runs[-1] += sentence[start : start + step]
    if len(runs[-1]) < RUN_WORDS / 3 and len(runs[-2]) + len(runs[-1]) <= MOST_WORDS:
        runs[-2:] = [runs[-2] + runs[-1]]
    return list(map(" ".join, runs))
