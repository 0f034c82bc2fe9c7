"""The virtual character (Vrajitoru 3): a pattern if one matches, else a line recalled, else a fallback."""

from dataclasses import replace

from brain.reply.candidate import Candidate
from brain.reply.context.scene import Scene
from brain.reply.styles import fallback, recall, template

_LEAST_FIT = 0.45  # of a mined template, which has to be better than a line recalled
_ENOUGH = 20  # candidates, for one to pass the filters
_LEAST_MATCH = 0.2  # a weaker link than this is chance, and a vague line does better


def propose(scene: Scene) -> list[Candidate]:
    """Each step's candidates in turn, so that a step whose answers were all said lately gives way to the next."""
    persona = scene.prompt.persona
    found = []
    if scene.rng.random() < persona.pattern_chance:
        found += template.propose(scene, _LEAST_FIT)
    if scene.rng.random() < persona.recall_chance:
        found += recall.retrieve(scene, _LEAST_MATCH)
    if len(found) < _ENOUGH:
        found += fallback.propose(scene)
    return [replace(candidate, style="character") for candidate in found]
