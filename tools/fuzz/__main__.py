"""Fuzzes one target with atheris: `python -m tools.fuzz TARGET CORPUS [libFuzzer flags]`.

The run goes on after a failure. The first input that fails at each place is kept in CORPUS.failures, and given in
place of CORPUS it is run once.
"""

import hashlib
import signal
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from random import Random

import atheris

from .mutation import mutated

_CPU_SECONDS = 10  # for one input of a few kB


def _hang(*_: object) -> None:
    """Fail the input that used up its time."""
    raise RuntimeError(f"no end after {_CPU_SECONDS} s of CPU")


def _keeping_failures(run: Callable[[bytes], None], folder: Path) -> Callable[[bytes], None]:
    """Return `run`, wrapped so that a failure is saved in `folder` and the fuzzing goes on."""
    places = set()

    def guarded(data: bytes) -> None:
        """Run one input under a time limit."""
        signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
        try:
            run(data)
        except Exception as error:
            place = (
                type(error),
                *((each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)[-3:]),
            )
            if place not in places:
                places.add(place)
                folder.mkdir(exist_ok=True)
                (kept := folder / hashlib.sha256(data).hexdigest()[:12]).write_bytes(data)
                print(f"FAILED on {kept}\n{traceback.format_exc(limit=-6)}", file=sys.stderr)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    return guarded


def _mutator(words: list[bytes]) -> Callable[[bytes, int, int], bytes]:
    """Return a mutator that changes tokens and bytes in turns."""

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        """Return a changed copy of the input."""
        changed: bytes = mutated(data, words, Random(seed)) if seed % 2 else atheris.Mutate(data, longest)
        return changed[:longest]

    return mutate


def main() -> None:
    """Fuzz the target that the command line names, or run it on one file."""
    import_module("artifactcheck")
    with atheris.instrument_imports(include=["artifactcheck"]):
        from .targets import TARGETS, import_readers

        import_readers()
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    target, corpus = TARGETS[sys.argv[1]], Path(sys.argv[2])
    if corpus.is_file():
        target.run(corpus.read_bytes())
        return
    from .corpus import words_of, write_dictionary, write_seeds

    if not corpus.exists():
        write_seeds(sys.argv[1], corpus)
    write_dictionary(words := words_of(target), dictionary := Path(f"{corpus}.dict"))
    signal.signal(signal.SIGVTALRM, _hang)
    flags = [f"-dict={dictionary}", "-timeout=60", "-max_len=6000", f"-artifact_prefix={corpus}.", *sys.argv[3:]]
    run = _keeping_failures(target.run, Path(f"{corpus}.failures"))
    atheris.Setup([sys.argv[0], *flags, str(corpus)], run, custom_mutator=_mutator(words))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
