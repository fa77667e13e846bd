"""Fuzzes one parser with atheris, guided by coverage: python tests/proofs/fuzz.py TARGET FOLDER [libFuzzer options]

An input that fails is kept in FOLDER. `PROOF_SCALE=long pytest tests/proofs/test_fuzzing.py` runs every target.
"""

import sys
from functools import partial
from pathlib import Path
from random import Random

import atheris
from mutations import mutated


def mutate(data, most, seed):
    return mutated(data, Random(seed))[:most] if seed % 2 else atheris.Mutate(data, most)


def main(name, folder, *options):
    sys.path.append(str(Path(__file__).parents[1]))
    with atheris.instrument_imports(include=["devcontext"]):
        from fuzz_targets import TARGETS, check

    corpus, scratch = Path(folder, "corpus").resolve(), Path(folder, "scratch").resolve()
    corpus.mkdir(parents=True)
    scratch.mkdir()
    target = TARGETS[name](scratch)
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(seed.encode())
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", "-max_len=6000", *options]
    atheris.Setup(arguments, partial(check, target), custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
