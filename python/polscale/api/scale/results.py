"""The results of Topic Scaling, and what they print."""

import textwrap

import pandas as pd

from polscale.api.result import Result
from polscale.api.summary import format_dropped, format_ends, format_table
from polscale.core.errors import listing

INTERVAL = ["estimate", "conf_low", "conf_high"]
DISPERSIONS = {"poisson": "Poisson", "quasipoisson": "quasi-Poisson"}
STAGES = {"wordfish": "Wordfish", "slda": "Topics"}


class Wordfish(Result):
    """Documents on one scale, from `scale_wordfish`. Its tables are `positions` and `terms`."""

    def summary(self) -> str:
        return "\n".join([*self._head(), "", *self._scale(), "", format_dropped(self.run["dropped"])])

    def _head(self) -> list[str]:
        tokens = self["positions"]["n_tokens"]
        lines = [f"{len(tokens):,} documents, {len(self['terms']):,} terms, {tokens.sum():,} tokens"]
        for stage, choice in self.run["engine"].items():
            lines.append(f"{STAGES[stage]}: {choice['engine']} engine ({choice['reason']})")
        return lines

    def _scale(self) -> list[str]:
        settings, terms = self.settings, self["terms"]
        errors = "bootstrap" if settings["bootstrap"] else DISPERSIONS[settings["dispersion"]]
        # Rare words have the most extreme beta, and say least about the scale.
        ranked = terms["term"][(terms["beta"] * terms["count"] ** 0.5).argsort()].tolist()
        lines = [f"Positions, with 95% {errors} intervals", _ends(self["positions"])]
        shown = min(8, len(ranked) // 2)
        lines += [
            f"Low words:  {', '.join(ranked[:shown])}",
            f"High words: {', '.join(ranked[::-1][:shown])}",
        ]
        if settings["low"] is None and settings["high"] is None:
            lines.append("Which end is high is arbitrary. Fix it with --low and --high.")
        return lines


class TopicScale(Wordfish):
    """Documents and topics on one scale, from `scale_fit`.

    To Wordfish's tables it adds `topics`, `topic_terms`, `document_topics` and `model_selection`. Held-out
    documents add `held_out` and `held_out_documents`, and a range `topics_by_size` and `topic_splits`.
    """

    def summary(self) -> str:
        topics = self["topics"][["topic", *INTERVAL, "share", "top_terms"]]
        words = [textwrap.shorten(terms, 60, placeholder="").rstrip(",") for terms in topics["top_terms"]]
        kind = "topics" if self.settings["supervised"] else "topics of plain LDA"
        title = f"{len(topics)} {kind}, with 95% intervals"
        if self.settings["shuffle"]:
            title += ". PLACEBO: they were fitted to shuffled positions"
        sections = [
            self._head(),
            self._scale(),
            [title, format_table(topics.assign(top_terms=words))],
            self._selection(),
            self._held_out(),
            [format_dropped(self.run["dropped"])],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections)

    def _selection(self) -> list[str]:
        from polscale.scaling.selection import MEASURES

        table, repeats = self["model_selection"], self.settings["repeats"]
        columns = ["topics", *MEASURES, *["renyi_entropy_sd"] * (repeats > 1)]
        title = "In sample" + (f", as means over {repeats} seeds" if repeats > 1 else "")
        lines = [
            f"{title} (the same documents shaped the topics, so R² proves little)",
            format_table(table[columns], 4),
        ]
        if len(table) == 1:
            return lines
        chosen, close = table["topics"][table["chosen"]].item(), table["topics"][table["within_spread"]]
        if repeats == 1:
            verdict = "One seed cannot show whether that is chance: pass --repeats 3."
        elif len(close):
            verdict = f"Its lead over {listing(close)} is within the spread over seeds."
        else:
            verdict = "Its lead is beyond the spread over seeds."
        lines.append(f"{chosen} topics have the lowest entropy. {verdict}")
        if chosen == table["topics"].max() or 2 < chosen == table["topics"].min():
            lines.append("That is an end of the range, so a number outside it may do better.")
        return lines

    def _held_out(self) -> list[str]:
        if "held_out" not in self.tables:
            asked = self.settings["holdout"] or self.settings["folds"]
            return [f"No documents were held out{': there are too few' if asked else ''}."]
        return [
            "On documents that neither Wordfish nor the topics had seen",
            format_table(self["held_out"], 3),
        ]


class ScalePrediction(Result):
    """New documents on a saved scale: `positions`, and `document_topics` if the scale has topics."""

    def summary(self) -> str:
        positions = self["positions"]
        title = f"{len(positions):,} new document{'s' * (len(positions) > 1)}, with 95% intervals"
        return "\n".join([title, _ends(positions), "", format_dropped(self.run["dropped"])])


def _ends(positions: pd.DataFrame) -> str:
    return format_ends(positions[["doc_id", *INTERVAL]], 5)
