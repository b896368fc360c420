"""One architecture per file, by the name that an experiment gives in `model.encoder`."""

from typing import Any

from biasly.lab.encoders.bag import BagEncoder
from biasly.lab.encoders.cnn import CnnEncoder
from biasly.lab.encoders.mean import MeanEncoder
from biasly.lab.encoders.pretrained import PretrainedEncoder
from biasly.lab.encoders.recurrent import RecurrentEncoder
from biasly.lab.encoders.transformer import TransformerEncoder
from biasly.lab.encoders.tweet2vec import Tweet2VecEncoder

ENCODERS: dict[str, Any] = {
    "bag": BagEncoder,
    "cnn": CnnEncoder,
    "mean": MeanEncoder,
    "pretrained": PretrainedEncoder,
    "recurrent": RecurrentEncoder,
    "transformer": TransformerEncoder,
    "tweet2vec": Tweet2VecEncoder,
}
