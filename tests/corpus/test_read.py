import gzip
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import polscale
from polscale import InputError
from polscale.corpus.read import read_corpus

MAP_HEADER = "speakerid|speech_id|lastname|firstname|chamber|state|gender|party|district|nonvoting"


def write_hein(folder, congress, speeches):
    """`speeches` are (speaker's cells or None, text)."""
    folder.mkdir(exist_ok=True)
    ids = [f"{congress}{number:07}" for number in range(len(speeches))]
    files = {
        f"speeches_{congress:03}.txt": [
            "speech_id|speech",
            *(f"{id}|{text}" for id, (_, text) in zip(ids, speeches, strict=True)),
        ],
        f"descr_{congress:03}.txt": [
            "speech_id|chamber|date",
            *(f"{id}|None|{1787 + 2 * congress}0301" for id in ids),
        ],
        f"{congress:03}_SpeakerMap.txt": [
            MAP_HEADER,
            *(f"{congress}1|{id}|{who}||voting" for id, (who, _) in zip(ids, speeches, strict=True) if who),
        ],
    }
    for name, lines in files.items():
        (folder / name).write_bytes("\n".join(lines).encode("latin-1"))


@pytest.mark.parametrize("zipped", [False, True])
def test_hein_daily(zipped, tmp_path):
    source = tmp_path / "hein"
    write_hein(
        source,
        99,
        [
            ("OAK|ROBERT|S|VT|M|R", 'He said "no | never'),
            (None, "Order."),
            ("ELM|JOHN|S|RI|M|R", "café\x85"),
            ("ASH|AMY|H|NY|F|D", "x"),
            ("ELM|LEE|S|RI|M|R", "y"),
        ],
    )
    write_hein(source, 100, [("OAK|BOB|S|VT|M|I", "z"), ("ELM|LEE|S|RI|M|R", "w")])
    if zipped:
        source = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "hein")
    corpus = read_corpus(source)
    frame = corpus.documents.frame
    assert corpus.content.tolist() == ['He said "no | never', "café\x85", "y", "z", "w"]
    assert frame["speaker"].tolist() == [
        "Robert Oak (VT)",
        "John Elm (RI)",
        "Lee Elm (RI)",
        "Robert Oak (VT)",
        "Lee Elm (RI)",
    ]
    assert frame["period"].tolist() == [99, 99, 99, 100, 100]
    assert frame["date"][0] == pd.Timestamp(1985, 3, 1)
    assert sum(corpus.dropped.values()) == 2
    assert read_corpus(source, chamber="house").documents.frame["speaker"].tolist() == ["Amy Ash (NY)"]


def test_the_real_speaker_map_gives_each_member_one_name(data, tmp_path):
    shutil.copy(data / "hein-format" / "114_SpeakerMap.txt.gz", tmp_path)
    with gzip.open(tmp_path / "114_SpeakerMap.txt.gz", "rt", encoding="latin-1") as file:
        members = pd.read_csv(file, sep="|", dtype=str)
    (tmp_path / "speeches_114.txt").write_text(
        "speech_id|speech\n" + "\n".join(members["speech_id"] + "|words")
    )
    frame = read_corpus(tmp_path, chamber="both").documents.frame
    pairs = frame.merge(members, left_on="doc_id", right_on="speech_id")[
        ["speaker", "speakerid"]
    ].drop_duplicates()
    assert len(pairs) == pairs["speaker"].nunique() == members["speakerid"].nunique()


def test_tbip_folders_are_periods_over_one_vocabulary(tmp_path):
    for name, terms in {"99": "a\nb\n", "100": "b\nc\n"}.items():
        folder = tmp_path / name / "clean"
        folder.mkdir(parents=True)
        sparse.save_npz(folder / "counts.npz", sparse.csr_matrix([[1, 2], [3, 4]]))
        np.save(folder / "author_indices.npy", [1, 0])
        (folder / "vocabulary.txt").write_text(terms)
        (folder / "author_map.txt").write_text("Ann Oak (I)\nBo Elm\n")
    corpus = read_corpus(tmp_path)
    assert corpus.content.matrix.toarray().tolist() == [[0, 1, 2], [0, 3, 4], [1, 2, 0], [3, 4, 0]]
    assert corpus.documents.frame.fillna("").iloc[1].tolist() == ["2", "Ann Oak", "I", "100"]
    (folder / "vocabulary.txt").unlink()
    with pytest.raises(InputError, match=r"no vocabulary\.txt"):
        read_corpus(tmp_path)


def test_long_counts_sum_repeats_and_take_variables_by_id():
    long = pd.DataFrame(
        {"Doc": [7, 7, 7, 3], "Feature": ["NA", "b", "b", "b"], "Count": [1, 2, 3, 4], "party": list("RRRD")}
    )
    corpus = read_corpus(long, documents=pd.DataFrame({"doc": [3, 7], "speaker": ["x", "y"]}))
    assert corpus.content.matrix.toarray().tolist() == [[1, 5], [0, 4]]
    assert corpus.documents.frame.to_dict("list") == {
        "doc_id": ["7", "3"],
        "party": ["R", "D"],
        "speaker": ["y", "x"],
    }
    with pytest.raises(InputError, match="no row for the documents 7"):
        read_corpus(long, documents=pd.DataFrame({"doc": [3], "speaker": ["x"]}))


def test_a_column_called_term_does_not_make_a_long_table():
    table = pd.DataFrame({"doc_id": ["a", "b"], "term": [1, 2]})
    with pytest.raises(InputError, match="Give counts in long form"):
        read_corpus(table.assign(count=[3, 1], tax=[0, 5]))
    with pytest.raises(InputError, match='no column "text"'):
        read_corpus(table.assign(speech="Cut taxes."))


def test_repeated_ids_are_refused():
    with pytest.raises(InputError, match='repeats ids in "doc_id": a'):
        read_corpus(pd.DataFrame({"doc_id": ["a", "a"], "text": ["x", "y"]}))


def test_a_variable_that_varies_within_a_document_is_refused_when_it_is_needed():
    long = pd.DataFrame({"doc": 1, "term": ["a", "b"], "n": 1, "speaker": ["Oak", "OAK "], "period": [1, 2]})
    documents = read_corpus(long).documents
    assert documents.frame[documents.require("speaker")].tolist() == ["Oak"]
    with pytest.raises(InputError, match='"period" has several values in document 1'):
        documents.find("period")


@pytest.mark.parametrize(
    "names", [["1999/oak", "2000/oak", "2000/elm"], ["1999\\oak.txt", "2000/oak.TXT", "elm.txt"]]
)
def test_a_folders_files_are_matched_to_their_variables_by_name(names, tmp_path):
    for name in ("1999/oak", "2000/oak", "2000/elm"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(name)
    (tmp_path / "notes.csv").touch()
    variables = pd.DataFrame({"File Name": names, "party": ["a", "b", "c"]})
    for id in (None, "file name"):
        corpus = read_corpus(tmp_path, documents=variables, id=id)
        assert dict(zip(corpus.content, corpus.documents.frame["party"], strict=True)) == {
            "1999/oak": "a",
            "2000/oak": "b",
            "2000/elm": "c",
        }
        assert corpus.dropped.total() == 1
    with pytest.raises(InputError, match="no row for the documents 1999/oak, 2000/oak"):
        read_corpus(tmp_path, documents=pd.DataFrame({"file": ["oak.txt", "elm.txt"]}))


def test_texts_with_heins_file_names_are_still_texts(tmp_path):
    (tmp_path / "speeches_1.txt").write_text("We meet at a hard time.")
    assert read_corpus(tmp_path).content.tolist() == ["We meet at a hard time."]


def test_a_hein_file_is_refused_if_cut_short_or_too_large(tmp_path, monkeypatch):
    write_hein(tmp_path, 99, [("OAK|ROBERT|S|VT|M|R", "words " * 1000)])
    with monkeypatch.context() as patch:
        patch.setattr("polscale.corpus.hein.CHECKED_BYTES", 1000)
        patch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2000))
        with pytest.raises(InputError, match="needs about"):
            read_corpus(tmp_path)
    speeches = tmp_path / "speeches_099.txt"
    (tmp_path / "speeches_099.txt.gz").write_bytes(gzip.compress(speeches.read_bytes())[:-12])
    speeches.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        read_corpus(tmp_path)


def test_tbip_files_are_neither_unpickled_nor_believed(tmp_path):
    (tmp_path / "vocabulary.txt").write_text("a\nb\n")
    (tmp_path / "author_map.txt").write_text("Ann Oak\n")
    np.save(tmp_path / "author_indices.npy", [0])
    sparse.save_npz(tmp_path / "counts.npz", sparse.coo_array(([1], ([0], [0])), (10**12, 2)))
    with pytest.raises(InputError, match="1,000,000,000,000 by 2"):
        read_corpus(tmp_path)
    np.savez(tmp_path / "counts.npz", format=np.array("csr", object))
    with pytest.raises(InputError, match="allow_pickle"):
        read_corpus(tmp_path)
    np.save(tmp_path / "author_indices.npy", np.array([0], object))
    with pytest.raises(InputError, match="Python objects"):
        read_corpus(tmp_path)


def test_a_filter_on_counts_equals_leaving_the_rows_out(debate):
    words = debate.assign(term=debate["text"].str.split(), n=1).drop(columns="text").explode("term")
    fit = polscale.scale_wordfish(words, where="year>=2000", engine="native")
    by_hand = polscale.scale_wordfish(words[words["date"] > "2000"], engine="native")
    pd.testing.assert_frame_equal(fit.positions, by_hand.positions, atol=1e-6)


def test_new_texts_are_found_under_the_fits_headers(debate):
    renamed = debate.rename(columns={"text": "speech", "doc_id": "key"})
    fit = polscale.scale_wordfish(renamed, text="speech", id="key", engine="native")
    assert polscale.scale_predict(renamed[:2], model=fit).positions["doc_id"].tolist() == ["s0", "s1"]
