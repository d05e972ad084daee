"""Tables of fitted topics: where they stand, what they say, and how they split."""

import numpy as np
import pandas as pd

from polscale.scaling.slda import TopicModel, ridge_inverse, tally, topic_words
from polscale.stats import Z_95
from polscale.stats.terms import frex, top_rows

TOP_TERMS = 10


def describe_topics(model: TopicModel, terms: pd.Index) -> pd.DataFrame:
    """Each topic's number, position, share of all tokens, and likeliest terms."""
    sizes = model.term_topic.sum(axis=0)
    best = top_rows(model.term_topic, TOP_TERMS)
    top = [", ".join(terms[rows[model.term_topic[rows, topic] > 0]]) for topic, rows in enumerate(best)]
    numbers = np.arange(1, len(sizes) + 1)
    return pd.DataFrame(
        {"topic": numbers, "estimate": model.coefficients, "share": sizes / sizes.sum(), "top_terms": top}
    )


def topic_intervals(
    coefficients: np.ndarray,
    word_shares: np.ndarray,
    response: np.ndarray,
    penalty: float,
    credit: float = 1.0,
) -> pd.DataFrame:
    """Errors of the coefficients that do not rest on shares which were drawn to fit the response.

    The response is regressed again, on `word_shares`, which were inferred without it. That estimate is
    discounted to `credit`, the part of the in-sample R² that a held-out test bore out. The error joins the
    coefficient's distance from it to its own error: HC3, and the penalty's pull on a topic that the
    documents do not pin down.
    """
    inverse = ridge_inverse(word_shares, penalty)
    influence = word_shares @ inverse
    words_only = response @ influence
    leverage = (influence * word_shares).sum(axis=1)
    residuals = (response - word_shares @ words_only) / np.maximum(1 - leverage, 1e-9)
    sampling = residuals**2 @ influence**2
    shrinkage = penalty**2 * max(1, np.mean(coefficients**2)) * (inverse**2).sum(axis=0)
    error = np.sqrt(sampling + shrinkage + (coefficients - credit * words_only) ** 2)
    return pd.DataFrame(
        {
            "std_error": error,
            "conf_low": coefficients - Z_95 * error,
            "conf_high": coefficients + Z_95 * error,
            "words_only_estimate": words_only,
        }
    )


def topic_terms(model: TopicModel, terms: pd.Index, eta: float) -> pd.DataFrame:
    """Every term that a topic was given, likeliest first. The counts are the whole model."""
    topics, columns = np.nonzero(model.term_topic.T)
    probabilities = topic_words(model.term_topic, eta).T
    table = pd.DataFrame(
        {
            "topic": topics + 1,
            "term": terms[columns],
            "probability": probabilities[columns, topics],
            "frex": frex(probabilities)[columns, topics],
            "count": model.term_topic[columns, topics],
        }
    ).sort_values(["topic", "count"], ascending=[True, False], kind="stable", ignore_index=True)
    table.insert(2, "rank", table.groupby("topic").cumcount() + 1)
    return table


def document_topics(ids: pd.Series, shares: np.ndarray) -> pd.DataFrame:
    n_documents, n_topics = shares.shape
    topics = np.tile(np.arange(1, n_topics + 1), n_documents)
    return pd.DataFrame({"doc_id": ids.repeat(n_topics).array, "topic": topics, "share": shares.ravel()})


def topic_splits(fewer: TopicModel, more: TopicModel) -> pd.DataFrame:
    """Where the tokens of each topic go in a larger model of the same text.

    `share` is the part of `topic` that goes to `next_topic`, and `next_share` the part of `next_topic`
    that comes from `topic`. A topic's parent is the one from which it takes most.
    """
    sizes = len(fewer.coefficients), len(more.coefficients)
    flows = tally(fewer.assignments, more.assignments, *sizes)
    rows, columns = np.nonzero(flows)
    return pd.DataFrame(
        {
            "topics": sizes[0],
            "topic": rows + 1,
            "next_topics": sizes[1],
            "next_topic": columns + 1,
            "share": flows[rows, columns] / flows.sum(axis=1)[rows],
            "next_share": flows[rows, columns] / flows.sum(axis=0)[columns],
            "is_parent": rows == flows.argmax(axis=0)[columns],
        }
    )
