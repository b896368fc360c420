"""What a lab model may need done to a text before its tokenizer reads it."""

from collections.abc import Callable, Sequence
from functools import reduce

from biasly.detect.preparation import erased, expansions
from biasly.errors import ModelError

Prepare = Callable[[str], str]


def _biasly() -> Prepare:
    try:
        from biasly.detect.preparation.biasly import clean
    except ModuleNotFoundError as error:
        raise ModelError(
            f"This model needs the lab extra ({error.name} is not installed).\n"
            'In a clone of Biasly, run: pip install ".[lab]"'
        ) from error
    return clean


STEPS: dict[str, Callable[[], Prepare]] = {
    "biasly": _biasly,
    "erased": lambda: erased.clean,
    "bigrams": lambda: expansions.with_bigrams,
    "spelled": lambda: expansions.spelled,
}


def preparation(names: Sequence[str]) -> Prepare:
    steps = [STEPS[name]() for name in names]
    return lambda text: reduce(lambda so_far, step: step(so_far), steps, text)
