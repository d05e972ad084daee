"""Placing new speeches on a fitted period's scale, which does not move."""

import numpy as np
import torch

from polscale.ideal.ascent import ascend
from polscale.ideal.chain import PeriodFit, describe_fit
from polscale.ideal.damping import cap_terms, cap_topics
from polscale.ideal.period import Model, settle_cap
from polscale.ideal.posterior import Posterior
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import Speeches
from polscale.ideal.start import start_from
from polscale.ideal.uncertainty import Noise


def place(
    period: Period, topics: Posterior, model: Model, mean_length: float, noise: Noise, device: torch.device
) -> PeriodFit:
    """Fit the speeches and speakers of `period`, whose terms are those of `topics`."""
    fitted = data = Speeches(
        period.counts.matrix, period.speaker, device, mean_length=mean_length, unit=period.unit
    )
    q = start_from(data, topics.to(device), np.arange(data.n_terms))
    if model.damp:
        weighted = cap_topics(data, q)
        fitted, q = settle_cap(weighted, cap_terms(weighted, q), q, fit_topics=False)
    return describe_fit(data, fitted, ascend(fitted, q, model.max_sweeps, fit_topics=False), noise)
