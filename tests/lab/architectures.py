"""Every architecture, at a toy's size."""

WORDS = {"vectors": "vectors.txt"}
LETTERS = {"letter_width": 8, "spelling_width": 12}
CNN = {"encoder": "cnn", "filters": 8, **WORDS}
LSTM = {"encoder": "recurrent", "hidden": 16, **WORDS}
CHARACTERS = {"encoder": "recurrent", "hidden": 32, "tokens": "characters", "vector_width": 16}
MLP = {"encoder": "mean", "dense": [32, 32], **WORDS}
SVM = {"encoder": "bag"}
BERT = {"encoder": "pretrained"}
TRANSFORMER = {
    **{"encoder": "transformer", "cleaning": "biasly", "merges": 100},
    **{"layers": 2, "heads": 2, "width": 16, "feed_forward": 32},
}
TIM = TRANSFORMER | {"tim_layers": [1]}

ARCHITECTURES = {
    "svm": SVM,
    "logistic on bigrams": SVM | {"classifier": "logistic", "bigrams": True, "c": 30},
    "naive bayes on counts": SVM | {"classifier": "naive bayes", "weighting": "counts"},
    "forest": SVM | {"classifier": "forest", "trees": 20},
    "two-stage svm": SVM | {"two_stage": True},
    "mlp": MLP,
    "cnn": CNN,
    "two-stage cnn": CNN | {"two_stage": True},
    "cnn with trigrams": CNN | {"spelling": "trigrams"},
    "lstm": LSTM,
    "stacked bilstm": LSTM | {"bidirectional": True, "attention": True, "layers": 2},
    "rnn": LSTM | {"cell": "rnn", "bidirectional": True, "layers": 2},
    # Without attention, whether so small a one recalls an early word depends on rounding.
    "char-lstm": CHARACTERS | {"attention": True},
    "tweet2vec": {"encoder": "tweet2vec", "letter_width": 16, "spelling_width": 24},
    "words and letters": LSTM | LETTERS | {"spelling": "lstm"},
    "words plus tweet2vec": LSTM | LETTERS | {"spelling": "tweet2vec", "combine": "sum"},
    "transformer": TRANSFORMER,
    "tim-nocomp": TIM,
    "tim-comp": TIM | {"communication": True},
    "bert": BERT,
}
