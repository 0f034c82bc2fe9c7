"""Invented languages whose words and classes are known."""

import random

from brain.index.encoder import encode
from brain.text.language import load_language
from brain.upwrite.structure import discover_in

PEOPLE = ["he", "she", "everyone", "nobody"]
VERBS = ["painted", "sold", "found", "repaired", "borrowed", "wanted"]
COLOURS = ["red", "green", "blue", "yellow", "purple"]
THINGS = ["piano", "kite", "boat", "bicycle", "gate", "lamp", "ice cream", "coat"]
LINKS = ["on", "before", "after", "until"]
DAYS = ["monday", "tuesday", "friday", "sunday", "saturday"]
ENGLISH = (PEOPLE, VERBS, ["the", "some", "my"], COLOURS, THINGS, LINKS, DAYS)
CHINESE = (
    ["今天", "昨晚", "周末", "清晨"],
    ["老师", "朋友", "妈妈", "医生", "学徒"],
    ["喜欢", "购买", "修理", "寻找"],
    ["钢琴", "风筝", "自行车", "电脑", "雨伞"],
)


def sentences(count, grammar=ENGLISH, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choice(slot) for slot in grammar) for _ in range(count)]


def structure_of(texts):
    return discover_in(encode(texts, load_language("en")))
