import numpy as np
import pandas as pd
import pytest

import polscale
from polscale.corpus.languages import OTHERS
from polscale.corpus.read import read_corpus
from polscale.corpus.stopwords import read_stopwords
from polscale.corpus.wording import Wording, not_english

# ruff: noqa: RUF001

FRENCH = [
    "Nous ne voulons pas que l'État augmente les impôts sur des entreprises qui sont dans nos régions.",
    "Il est temps pour vous et pour moi de défendre l'école avec les salaires des infirmières.",
]


def terms(text, language, lemmas="none", lists=()):
    wording = Wording(lemmas, read_stopwords([language, *lists]), (1,), language)
    words = wording.words(read_corpus(pd.DataFrame({"text": [text]})), 1)
    return " ".join(words.words[words.ids])


@pytest.fixture(scope="module")
def french():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(FRENCH, 6, p=[share, 1 - share])) for share in np.linspace(0.1, 0.9, 24)]
    return pd.DataFrame({"speaker": np.repeat(list("abcd"), 6), "text": texts})


@pytest.mark.parametrize(
    ("language", "code", "text", "expected"),
    [
        ("french", "fr", "L’État, qu'il a aujourd'hui, et d'autres états", "état aujourd'hui autre état"),
        ("italian", "it", "È stato un diritto dello Stato nell'economia", "diritto stato economia"),
        ("german", "de", "Der Krieg macht die Steuern; Macht würde WÜRDE", "krieg steuer macht würde"),
        ("greek", "el", "Η ΚΥΒΕΡΝΗΣΗ και της κυβέρνησης, η Αριστερά", "κυβερνηση κυβερνηση αριστερα"),
        ("turkish", "none", "IRKÇILIK İÇİN İstanbul'da ve ırkçılık", "ırkçılık istanbul ırkçılık"),
        ("spanish", "es", "El Estado está en los estados", "estado estado"),
    ],
)
def test_elision_capitals_and_lemmas(language, code, text, expected):
    assert terms(text, language, code) == expected


def test_no_list_holds_the_words_of_politics():
    words = {
        "czech": "stát strana právo vláda práce",
        "danish": "stat ret magt arbejde folk",
        "dutch": "staat recht macht werk mensen",
        "finnish": "valtio oikeus valta työ vasen oikea",
        "french": "état droit pouvoir travail personnes force valeur",
        "german": "staat recht macht arbeit menschen ordnung gott",
        "greek": "κρατος αριστερα δεξια εργασια",
        "hungarian": "állam jog munka bal",
        "italian": "stato stati governo lavoro paese consiglio",
        "norwegian": "stat rett makt arbeid folk",
        "polish": "państwo prawo władza praca",
        "portuguese": "estado direita poder trabalho povo",
        "romanian": "stat drept putere muncă",
        "russian": "государство право власть работа",
        "spanish": "estado estados poder trabajo empleo país",
        "swedish": "stat rätt makt arbete",
        "turkish": "devlet hak iş halk",
    }
    for language in OTHERS:
        assert len(language.stopwords()) > 90
        assert not language.stopwords() & set(words[language.name].split())


def test_a_users_own_list_is_spelled_as_the_texts_are(tmp_path):
    (tmp_path / "own.txt").write_text("Herr Präsident\nWürde", "utf-8")
    assert terms("HERR Präsident, Herr Weg, die Würde", "german", lists=[tmp_path / "own.txt"]) == "herr weg"


@pytest.mark.parametrize("options", [{}, {"lemmas": "fr"}, {"stopwords": "none"}])
def test_french_is_not_scaled_with_any_english_default(french, options):
    with pytest.raises(polscale.InputError, match="Pass --language french"):
        polscale.scale_wordfish(french, **options)


def test_a_minority_language_is_noticed_and_english_can_be_insisted_on(french, debate):
    mixed = pd.concat([debate[["speaker", "text"]], french[:10]])
    with pytest.raises(polscale.InputError, match="look French"):
        polscale.ideal_fit(mixed)
    assert not polscale.inspect(mixed, language="en").run["problems"]


@pytest.mark.filterwarnings("ignore")
def test_saved_fits_predict_in_their_language(french, small, tmp_path):
    scale = polscale.scale_wordfish(french, language="fr-CA", engine="native", out=tmp_path / "scale")
    assert {"état", "impôt", "école"} <= set(scale.terms["term"])
    assert (polscale.scale_predict(french, model=tmp_path / "scale").positions["known_share"] == 1).all()
    fit = polscale.ideal_fit(french, language="Français", out=tmp_path / "ideal", **small)
    assert set(fit.term_parameters["term"]) == set(scale.terms["term"])
    placed = polscale.ideal_predict(french, model=tmp_path / "ideal")
    assert placed.documents["n_tokens"].equals(fit.documents["n_tokens"])


def test_unknown_languages_and_counts_are_refused(french):
    for options, message in [({"language": "klingon"}, "czech, danish"), ({"lemmas": "xx"}, "language code")]:
        with pytest.raises(polscale.InputError, match=message):
            polscale.inspect(french, **options)
    with pytest.raises(polscale.InputError, match="already counts"):
        polscale.scale_wordfish(np.ones((3, 3)), language="de")


@pytest.mark.parametrize(
    "text",
    [
        " ".join(first + second for first in "bcdlmnst" for second in "aeiou"),
        "MA ME MI NE OH OK PA SC TN TX VA DE LA AL CO NY ID IL IN MO voted for the tax bill",
        "Mr. de la Garza and Ms. Del Rio of Los Angeles, El Paso and Las Vegas voted en bloc on al Qaeda",
    ],
)
def test_syllables_codes_and_names_are_no_language(text):
    assert not_english(read_corpus(pd.DataFrame({"text": [text]}))) is None
