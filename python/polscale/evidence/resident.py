"""An instrument held in memory, to score one sentence after another without reading its members again."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from polscale.core.device import free_memory
from polscale.core.errors import InputError
from polscale.evidence import encoders, inference, saved
from polscale.evidence.hardware import Hardware
from polscale.evidence.members import Members, MemberScores
from polscale.evidence.texts import plain_text

# The share of the memory that is free at the start which the members may take.
MEMORY_SHARE = 0.6


class Resident:
    """Keeps as many members as fit, and reads the others each time."""

    def __init__(self, members: Members, hardware: Hardware) -> None:
        self._encoders, self._hardware = members.by_encoder, hardware
        self._kept: dict[Path, Any] = {}
        self._tokeniser = cache(saved.load_member_tokeniser)
        free = torch.cuda.mem_get_info(hardware.device)[0] if hardware.gpu else free_memory()
        self._room = MEMORY_SHARE * free

    @property
    def n_kept(self) -> int:
        return len(self._kept)

    def score(self, text: str) -> MemberScores:
        sentence = plain_text(pd.Series([text], dtype="str"))
        if sentence.isna().any():
            raise InputError("The sentence is empty.")
        values, truncated = [], np.zeros(1, bool)
        with self._hardware.running():
            for group in self._encoders:
                tokeniser = self._tokeniser(group[0].folder)
                tokens = encoders.tokenise(tokeniser, sentence.tolist(), group[0].max_length)
                truncated |= tokens.truncated
                values += [
                    inference.probabilities(self._model(member.folder), tokens, self._hardware)
                    for member in group
                ]
        return MemberScores(np.column_stack(values), truncated)

    def _model(self, path: Path) -> Any:
        if path in self._kept:
            return self._kept[path]
        model = saved.load_member(path, self._hardware)
        size = 4 * model.num_parameters()
        model = inference.freeze(model, self._hardware)
        if size <= self._room:
            self._kept[path], self._room = model, self._room - size
        return model
