"""What is known about one prompt, as plain values for the styles and the ranker."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.arrays import Array
from brain.index.index import Index
from brain.index.terms import Weights
from brain.reply.context.noni import Associations
from brain.reply.context.query import Query
from brain.reply.context.retrieval import Similar
from brain.request import Prompt
from brain.upwrite.structure import Structure


@dataclass(frozen=True, eq=False)
class Scene:
    """A prompt, with the messages like it and their answers."""

    index: Index
    prompt: Prompt
    query: Query
    similar: Similar
    associations: Associations
    voice: Array | None
    """The numbers of the only lines that may be used, if the reply is in someone's voice."""
    structure: Structure | None
    """What the UpWrite has found, for the styles that use it."""
    rng: np.random.Generator

    @cached_property
    def target(self) -> Weights:
        """What to talk about: keywords, associated words and a little of the recent talk."""
        query = self.query
        return Weights.mixed((query.keywords.weights, 0.7), (self.associations.words, 1.0), (query.recent, 0.15))
