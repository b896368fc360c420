"""One architecture per file, by the name that an experiment gives in `model.encoder`."""

from typing import Any

from biasly.lab.models.encoders.bag import BagEncoder
from biasly.lab.models.encoders.cnn import CnnEncoder
from biasly.lab.models.encoders.mean import MeanEncoder
from biasly.lab.models.encoders.pretrained import PretrainedEncoder
from biasly.lab.models.encoders.recurrent import RecurrentEncoder
from biasly.lab.models.encoders.transformer import TransformerEncoder
from biasly.lab.models.encoders.tweet2vec import Tweet2VecEncoder

ENCODERS: dict[str, Any] = {
    "bag": BagEncoder,
    "cnn": CnnEncoder,
    "mean": MeanEncoder,
    "pretrained": PretrainedEncoder,
    "recurrent": RecurrentEncoder,
    "transformer": TransformerEncoder,
    "tweet2vec": Tweet2VecEncoder,
}
