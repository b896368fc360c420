"""The value types and the base class that all sections of an experiment share."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Fraction = Annotated[float, Field(ge=0, le=1)]

# Word vectors that come with the corpora, by the name that an experiment gives.
NAMED_VECTORS = {"spacy_lg": "spacy_lg.300d.txt.gz", "glove_sample": "glove.6B.50d.sample.txt"}


def _existing(name: str) -> str:
    if not Path(name).is_file():
        raise ValueError(f"there is no file {name}")
    return name


File = Annotated[str, AfterValidator(_existing)]
Vectors = Annotated[
    str, AfterValidator(lambda name: name if name in NAMED_VECTORS else _existing(name))
]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )
