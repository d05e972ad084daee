from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from polscale import Counts, InputError
from polscale.corpus import tokens as tokens_module
from polscale.corpus.ngrams import count_ngrams, frequent_ngrams
from polscale.corpus.stopwords import read_stopwords
from polscale.corpus.tokens import Tokens, split_words, tokenize


def as_lists(tokens):
    return [tokens.words[ids].tolist() for ids in np.split(tokens.ids, tokens.offsets[1:-1])]


def test_words_are_unicode_words():
    text = (
        "Éire\N{RIGHT SINGLE QUOTATION MARK}s Ba\u0308r—Свобода, हिन्दी; `well-off' $1,000 105th H1N1\u00a0x_y"
    )
    expected = ["éire's", "bär", "свобода", "हिन्दी", "well", "off", "h1n1", "x", "y"]
    assert as_lists(tokenize(pd.Series([text, None, ""])).without_numbers()) == [expected, [], []]


@given(st.lists(st.text("abÉ1 '\n,-", max_size=30), min_size=1, max_size=8))
def test_counts_agree_with_counting_each_text_by_itself(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens_module, "BATCH_BYTES", 20)
        counts = count_ngrams(tokenize(pd.Series(texts), 1), [1, 2, 3])
    for text, row in zip(texts, counts.matrix.toarray(), strict=True):
        words = split_words(text)
        runs = Counter(" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1))
        assert {term: count for term, count in zip(counts.terms, row, strict=True) if count} == runs


def test_bigrams_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    texts = [
        " ".join(rng.choice(["The", "tax,", "cut.", "of", "Health", "care", "12"], 40)) for _ in range(30)
    ]
    peer = CountVectorizer(ngram_range=(2, 2), stop_words=["the", "of"], token_pattern="[a-z]+")
    expected = peer.fit_transform(texts).toarray()
    counts = count_ngrams(tokenize(pd.Series(texts)).without_numbers().without(["the", "of"]), [2])
    assert sorted(counts.terms) == list(peer.get_feature_names_out())
    np.testing.assert_array_equal(
        counts.on_terms(pd.Index(peer.get_feature_names_out())).matrix.toarray(), expected
    )


def test_a_stop_phrase_goes_only_where_it_stands_whole(tmp_path):
    (tmp_path / "stop.txt").write_text("# mine\nNew York\r\nand, or\n")
    tokens = tokenize(pd.Series(["New York and new taxes new", "york or"])).without(
        read_stopwords(tmp_path / "stop.txt")
    )
    assert as_lists(tokens) == [["new", "taxes", "new"], ["york"]]
    assert {"the", "quorum"} <= set(read_stopwords(["English", "congress", "none"]))
    with pytest.raises(InputError, match="congress, english, none"):
        read_stopwords(["klingon"])


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_counts_must_be_counts(value):
    with pytest.raises(InputError, match=r'"b" has .* in document number 2'):
        Counts(np.array([[1, 0], [2, value]]), ["a", "b"])


def test_long_runs_over_a_large_vocabulary_do_not_overflow():
    ids = np.random.default_rng(0).integers(2**17 - 3, 2**17, 3000).astype(np.int32)
    tokens = Tokens(ids, np.array([0, 1000, 1002, 3000]), pd.Index(np.arange(2**17), dtype="str"))
    runs = [{" ".join(text[i : i + 5]) for i in range(len(text) - 4)} for text in as_lists(tokens)]
    counts, n_terms, n_tokens = frequent_ngrams(tokens, [5], 2)
    assert set(counts.terms) == runs[0] & runs[2]
    assert (n_terms, n_tokens) == (len(runs[0] | runs[2]), 996 + 1994)


def test_memory_is_checked_before_cutting_and_counting(monkeypatch):
    texts = pd.Series(["tax cut " * 1000])
    tokens = tokenize(texts)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    for step in (lambda: tokenize(texts), lambda: count_ngrams(tokens, [2])):
        with pytest.raises(InputError, match="needs about"):
            step()
