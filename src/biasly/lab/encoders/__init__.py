"""One architecture per file, by the name that an experiment gives in `model.encoder`."""

from collections.abc import Callable

from biasly.lab.encoders.base import Encoder
from biasly.lab.encoders.pretrained import PretrainedEncoder
from biasly.lab.experiment import Model

ENCODERS: dict[str, Callable[[Model], Encoder]] = {"pretrained": PretrainedEncoder}
