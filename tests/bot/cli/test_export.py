"""An export carries what the tombstones know: what is guarded, and what is as good as erased."""

import asyncio

import pytest

from brain.brain import Brain
from brain.learn.eraser import Eraser
from brain.request import Selection

TALK = [
    {"author": "bo", "channel": "#lab", "text": "the wifi password is otterden"},
    {"author": "ana", "channel": "#lab", "text": "no, try sunflower"},
    {"author": "cy", "channel": "#yard", "text": "we saw a kingfisher"},
]


def says(mynah, word, brain="default"):
    return word in mynah("reply", "--brain", brain, "--style", "recall", "--seed", "1", word).out


def test_a_line_near_a_skipped_label_stays_guarded_in_a_copy(mynah):
    mynah.teach(*TALK)
    mynah("import", "-", "--brain", "copy", typed=mynah("export").out)
    assert mynah.texts("copy") == ["no, try sunflower", "we saw a kingfisher"]
    assert mynah.export("copy") == mynah.export()
    assert says(mynah, "kingfisher", "copy")
    assert not says(mynah, "sunflower", "copy")


def test_an_erasure_that_a_crash_cut_short_is_neither_exported_nor_said(mynah, monkeypatch):
    async def crash(*_, **__):
        raise OSError("the power went")

    async def forget():
        async with await Brain.open(mynah.data) as brain:
            with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
                patch.setattr(Eraser, "delete", crash)
                await brain.forget(Selection(author="cy"))

    async def read():
        async with await Brain.open(mynah.data, write=False) as reader:
            return [each.text async for page in reader.messages() for each in page]

    mynah.teach(TALK[2], {"author": "di", "text": "there goes a heron"})
    assert says(mynah, "kingfisher")
    asyncio.run(forget())
    assert b"kingfisher" in (mynah.data / "brains/default/brain.db").read_bytes()
    assert mynah.texts() == asyncio.run(read()) == ["there goes a heron"]
    assert says(mynah, "heron")
    assert not says(mynah, "kingfisher")


def test_a_brain_is_exported_though_the_list_of_erasures_is_damaged(mynah):
    mynah.teach(*TALK)
    (mynah.data / "erased.db").write_bytes(b"no database " * 500)
    exported = mynah("export")
    assert (exported.status, len(exported.out.splitlines())) == (0, 2)
    assert "may hold erased messages" in exported.err
