"""A methods paragraph for each result, written from the settings with which it really ran."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from polscale.core.options import several
from polscale.report.findings import Findings, for_kind
from polscale.report.pages import evidence_methods
from polscale.report.pages.blocks import count, joined, speeches

# A work is listed when a paragraph has its key.
REFERENCES = {
    "Blei and McAuliffe 2007": "Blei, D. M. and McAuliffe, J. D. (2007). Supervised topic models. Advances "
    "in Neural Information Processing Systems 20.",
    "Blei, Ng and Jordan 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet "
    "allocation. Journal of Machine Learning Research 3, 993-1022.",
    "Diaf and Fritsche 2022": "Diaf, S. and Fritsche, U. (2022). Topic Scaling: a joint document "
    "scaling-topic model approach to learn time-specific topics. Algorithms 15(11), 430.",
    "Egami et al. 2023": "Egami, N., Hinck, M., Stewart, B. M. and Wei, H. (2023). Using imperfect "
    "surrogates for downstream inference: design-based supervised learning for social science applications "
    "of large language models. Advances in Neural Information Processing Systems 36.",
    "Hofmarcher, Adhikari and Grün 2022": "Hofmarcher, P., Adhikari, S. and Grün, B. (2022). Gaining "
    "insights on U.S. Senate speeches using a time varying text based ideal point model. arXiv:2206.10877.",
    "Slapin and Proksch 2008": "Slapin, J. B. and Proksch, S.-O. (2008). A scaling model for estimating "
    "time-series party positions from texts. American Journal of Political Science 52(3), 705-722.",
    "Vafa, Naidu and Blei 2020": "Vafa, K., Naidu, S. and Blei, D. M. (2020). Text-based ideal points. "
    "Proceedings of the 58th Annual Meeting of the Association for Computational Linguistics.",
    "quanteda's": "Benoit, K. et al. (2018). quanteda: an R package for the quantitative analysis of textual "
    "data. Journal of Open Source Software 3(30), 774.",
    "wild cluster bootstrap": "Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2008). Bootstrap-based "
    "improvements for inference with clustered errors. Review of Economics and Statistics 90(3), 414-427.",
    "deberta-v3": "He, P., Gao, J. and Chen, W. (2021). DeBERTaV3: improving DeBERTa using ELECTRA-style "
    "pre-training with gradient-disentangled embedding sharing. arXiv:2111.09543.",
    "roberta-": "Liu, Y. et al. (2019). RoBERTa: a robustly optimized BERT pretraining approach. "
    "arXiv:1907.11692.",
    "MiniLM": "Wang, W. et al. (2020). MiniLM: deep self-attention distillation for task-agnostic "
    "compression of pre-trained transformers. arXiv:2002.10957.",
    "ModernBERT": "Warner, B. et al. (2024). Smarter, better, faster, longer: a modern bidirectional encoder "
    "for fast, memory efficient, and long context finetuning and inference. arXiv:2412.13663.",
}
TBIP = "(Vafa, Naidu and Blei 2020; Hofmarcher, Adhikari and Grün 2022)"


def describe(results: Sequence[Findings]) -> tuple[list[str], list[str]]:
    """The paragraphs, and the works that they cite."""
    paragraphs, versions = [], set()
    for result in results:
        sentences = write(result) if (write := for_kind(result, WRITERS)) else []
        run = result.run
        sentences += _selection(run.get("settings", {}))
        if dropped := [
            f"{reason} ({number:,})" for reason, number in run.get("dropped", {}).items() if number
        ]:
            sentences.append(f"We left out {'; '.join(dropped)}.")
        if version := run.get("versions", {}).get("polscale"):
            seed = run["settings"].get("seed")
            sentences.append(f"We used polscale {version}" + ("." if seed is None else f" with seed {seed}."))
            versions.add(f"polscale: measure political text. Software, version {version}.")
        paragraphs.append(" ".join(filter(None, sentences)))
    cited = [work for key, work in REFERENCES.items() if any(key in words for words in paragraphs)]
    return paragraphs, sorted(cited) + sorted(versions)


def _selection(settings: Mapping[str, Any]) -> list[str]:
    filters = several(settings.get("where"))
    return [
        f"We used only the rows with {joined(filters)}." * bool(filters),
        "Each paragraph of a text was a document." * bool(settings.get("paragraphs")),
    ]


def _ideal_points(result: Findings) -> list[str]:
    settings, periods = result.run["settings"], result["periods"]
    sentences = [
        f"We estimated the positions of {count(result['ideal_points']['speaker'].nunique(), 'speaker')} from "
        f"{speeches(result, periods['n_documents'].sum())} in {count(len(periods), 'period')}, "
        f"with a text-based ideal point model {TBIP} of {count(settings['topics'], 'topic')}."
    ]
    if "model_selection" in result.tables:
        sizes = joined(result["model_selection"]["topics"])
        sentences.append(f"Of {sizes} topics, that number best predicted held-out words.")
    if settings["ngrams"]:
        sentences.append(_wording(settings, len(result["stopwords"])))
    else:
        sentences.append("The input was already counted.")
    rules = [
        f"speakers with at least {settings['min_speeches']} speeches" * (settings["min_speeches"] > 1),
        f"terms used by at least {settings['min_speakers']} speakers" * (settings["min_speakers"] > 1),
        f"terms in {100 * settings['min_share']:g}% to {100 * settings['max_share']:g}% of speeches"
        * (settings["min_share"] > 0 or settings["max_share"] < 1),
    ]
    draws, gaps = settings["bootstrap"], result["partisanship"]
    return [
        *sentences,
        f"In each period we kept {joined(filter(None, rules))}." * any(rules),
        "Counts were replaced by round(log(1 + count))." * settings["log_counts"],
        "Unlike the published model, ours damped the counts of pet subjects and personal vocabulary "
        f"({periods['damped_share'].mean():.0%} of tokens in the average period)." * settings["damp"],
        "The model was fitted by variational coordinate ascent"
        + ", each period starting from the one before" * (len(periods) > 1)
        + (", and converged." if periods["converged"].all() else ", and did not converge in every period."),
        f"Party did not enter the fit. The scale was oriented so that {result.run['orientation']}.",
        "Standard errors reflect which speeches a speaker happened to give.",
        f"The tables also hold intervals from {draws:,} refits on resampled speeches." * bool(draws),
        "Partisanship is the absolute gap between the two parties' mean positions, with Welch's interval."
        * bool(len(gaps)),
        "The word gap is the chi-squared distance between their term shares, with a jackknife interval over "
        "speakers." * bool(gaps["word_gap"].count()),
    ]


def _wording(made: Mapping[str, Any], stop_words: int) -> str:
    ngrams, lemmas, language = made["ngrams"], made.get("lemmas") or "none", made.get("language") or "english"
    steps = ["lower-cased", "stripped of punctuation and numbers"]
    steps += [f"cleared of {stop_words:,} stop words"] * bool(stop_words)
    steps += [f"lemmatised (language: {lemmas})"] * (lemmas != "none")
    terms = "single words" if list(ngrams) == [1] else f"terms of {joined(ngrams)} words"
    texts = "Texts" if language == "english" else f"Texts, in {language.title()},"
    return f"{texts} were {joined(steps)}, and counted as {terms}."


def _ideal_prediction(result: Findings) -> list[str]:
    return [
        f"We placed {count(result['ideal_points']['speaker'].nunique(), 'speaker')} from "
        f"{speeches(result, len(result['documents']))} on the scale of a fitted text-based ideal "
        f"point model {TBIP}, whose topics were held fixed."
    ]


def _ideal_validation(result: Findings) -> list[str]:
    matches, source = result["matches"], joined(PurePath(name).name for name in result.run["inputs"])
    return [
        f"We matched {count(matches['speaker'].nunique(), 'speaker')} in "
        f"{count(matches['period'].nunique(), 'period')} to outside scores"
        + f" from {source}"
        * bool(source)
        + f", and took Pearson correlations with their text-based ideal points {TBIP}, overall and within "
        "each party of at least three speakers."
    ]


def _simulation(result: Findings) -> list[str]:
    settings = result.run["settings"]
    return [
        f"We simulated speeches by {count(settings['speakers'], 'speaker')} in "
        f"{count(settings['periods'], 'period')} from a text-based ideal point model {TBIP} with "
        f"{count(settings['topics'], 'topic')} and {count(settings['terms'], 'term')} (gap between the "
        f"parties: {settings['gap']})."
    ]


def _wordfish(result: Findings) -> list[str]:
    run, positions = result.run, result["positions"]
    settings, made = run["settings"], run["preprocessing"]
    anchors = [f"{settings[end]} at the {end} end" for end in ("low", "high") if settings[end] is not None]
    errors = {"poisson": "assume Poisson counts", "quasipoisson": "are quasi-Poisson"}[settings["dispersion"]]
    if settings["bootstrap"]:
        errors = f"are from {settings['bootstrap']:,} bootstrap refits"
    engine = "quanteda's" if run["engine"]["wordfish"]["engine"] == "r" else "polscale's"
    return [
        f"We placed {count(len(positions), 'document')} on one scale with {engine} implementation of "
        "Wordfish (Slapin and Proksch 2008).",
        "The input was already counted." if made["from_counts"] else _wording(made, len(made["stopwords"])),
        f"Documents were pooled by {joined(several(settings['pool']))}." if settings["pool"] else "",
        f"We kept the {count(len(result['terms']), 'term')} with at least "
        f"{count(made['min_count'], 'occurrence')} in at least {count(made['min_documents'], 'document')}.",
        f"The scale was oriented with {joined(anchors)}."
        if anchors
        else "The sign of the scale is arbitrary.",
        f"Standard errors {errors}.",
        "Wordfish did not converge." * (not run["convergence"]["converged"]),
    ]


def _topic_scale(result: Findings) -> list[str]:
    settings, sizes = result.run["settings"], result["model_selection"]["topics"]
    engine = "the R package lda" if result.run["engine"]["slda"]["engine"] == "r" else "polscale"
    model = "plain LDA (Blei, Ng and Jordan 2003) and regressed the positions on their shares"
    if settings["supervised"]:
        model = (
            "supervised LDA (Blei and McAuliffe 2007), taking the positions as the response with variance "
            f"{settings['variance']:g}"
        )
    tried = f"{sizes.min()} to {sizes.max()}" if len(sizes) > 2 and sizes.diff().max() == 1 else joined(sizes)
    sentences = [
        *_wordfish(result),
        f"Following Topic Scaling (Diaf and Fritsche 2022), we fitted {len(result['topics'])} topics with "
        f"{model}. We used the Gibbs sampler of {engine}, with alpha {settings['alpha']:g}, eta "
        f"{settings['eta']:g}, {count(settings['rounds'], 'round')} of {count(settings['sweeps'], 'sweep')} "
        f"and an L2 penalty of {settings['penalty']:g}.",
        "As a placebo, the positions were first shuffled." * settings["shuffle"],
        f"Of {tried} topics, each fitted with {count(settings['repeats'], 'seed')}, that number had the "
        "lowest Rényi entropy." * (len(sizes) > 1),
    ]
    if "held_out" in result.tables:
        test = result["held_out"].iloc[0]
        sentences.append(
            f"For {count(test['n_documents'], 'held-out document')}, topic shares predicted the "
            f"positions with an R² of {test['r_squared']:.3f}."
        )
    return sentences


def _scale_prediction(result: Findings) -> list[str]:
    return [
        f"We placed {count(len(result['positions']), 'new document')} on a fitted Wordfish scale (Slapin and "
        "Proksch 2008), whose word parameters were held fixed.",
        "Their topic shares are under that fit's topics (Diaf and Fritsche 2022)."
        * ("document_topics" in result.tables),
    ]


WRITERS: dict[str, Callable[[Findings], list[str]]] = {
    "IdealPoints": _ideal_points,
    "IdealPrediction": _ideal_prediction,
    "IdealValidation": _ideal_validation,
    "Simulation": _simulation,
    "Wordfish": _wordfish,
    "TopicScale": _topic_scale,
    "ScalePrediction": _scale_prediction,
    **evidence_methods.WRITERS,
}
