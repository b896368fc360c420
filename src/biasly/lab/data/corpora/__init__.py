"""The public corpora. Each has a loader function of its name, and its files in manifest.tsv."""

from biasly.lab.data.corpora import (
    dynabench,
    evaluation,
    harmless,
    hate,
    hatexplain,
    sexism,
    toxicity,
)
from biasly.lab.data.corpora.manifest import checked_folder
from biasly.lab.data.example import Example

_LOADERS = [
    *(dynabench.dynahate, dynabench.hatemoji_build, hatexplain.hatexplain),
    *(hate.cad, hate.davidson, hate.ghc, hate.mhs, hate.sbic, hate.waseem_hovy),
    *(sexism.edos, sexism.guest_misogyny),
    *(toxicity.civil_comments, toxicity.toxic_spans, toxicity.wiki_toxic),
    *(harmless.aave_pairs, harmless.goemotions, harmless.wikitext),
    *(evaluation.fox_news_comments, evaluation.hatecheck),
]
LOADERS = dict(sorted((loader.__name__, loader) for loader in _LOADERS))
NEVER_TRAINED_ON = frozenset({"aave_pairs", "fox_news_comments", "hatecheck", "wikitext"})
WITHOUT_A_TEST_SET = frozenset({"waseem_hovy"})  # the bundled model is not measured on it


def load_corpus(name: str) -> list[Example]:
    """Every row of one corpus that has any text."""
    return [example for example in LOADERS[name](checked_folder(name)) if example.text.strip()]
