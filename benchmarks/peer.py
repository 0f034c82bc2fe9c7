"""Drives cobe or markovify for benchmarks.peers, in their own environment: `peer.py JOB MODEL [LINES]`."""

import sys
import time
from pathlib import Path


def lines(path: str) -> list[str]:
    return Path(path).read_text("utf-8").split("\n")


def cobe_import(model: str, path: str) -> None:
    """As `cobe learn` does."""
    from cobe.brain import Brain

    brain = Brain(model)
    brain.set_stemmer("english")
    brain.start_batch_learning()
    for line in lines(path):
        brain.learn(line)
    brain.stop_batch_learning()


def cobe_live(model: str, path: str) -> None:
    from cobe.brain import Brain

    brain, texts = Brain(model), lines(path)
    started = time.perf_counter()
    for text in texts:
        brain.learn(text)
    print(len(texts) / (time.perf_counter() - started))


def cobe_reply(model: str) -> None:
    from cobe.brain import Brain

    brain = Brain(model)
    for prompt in sys.stdin:
        print(brain.reply(prompt.strip()), flush=True)


def markovify_import(model: str, path: str) -> None:
    import markovify

    Path(model).write_text(markovify.NewlineText(Path(path).read_text("utf-8")).to_json(), "utf-8")


def markovify_reply(model: str) -> None:
    import markovify

    chain = markovify.NewlineText.from_json(Path(model).read_text("utf-8"))
    for _ in sys.stdin:  # it cannot take a prompt
        print(chain.make_sentence() or "", flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (cobe_import, cobe_live, cobe_reply, markovify_import, markovify_reply)}
    jobs[sys.argv[1]](*sys.argv[2:])
