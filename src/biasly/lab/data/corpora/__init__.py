"""The corpora. Each has a loader function of its name, and a public one is in manifest.tsv."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora import (
    dynabench,
    evaluation,
    harmless,
    hate,
    hatexplain,
    implicit,
    multilingual,
    project,
    sexism,
    toxicity,
)
from biasly.lab.data.corpora.manifest import checked_folder
from biasly.lab.data.example import Example


def relabelled(_: Path) -> Iterator[Example]:
    return project.relabelled_rows(load_corpus)


def relabelled_hate(_: Path) -> Iterator[Example]:
    return project.rows_relabelled_for_hate(load_corpus)


_LOADERS = [
    *(dynabench.dynahate, dynabench.hatemoji_build, hatexplain.hatexplain),
    *(hate.cad, hate.davidson, hate.ghc, hate.mhs, hate.sbic, hate.waseem_hovy),
    *(sexism.edos, sexism.guest_misogyny, sexism.uli),
    *(toxicity.civil_comments, toxicity.toxic_spans, toxicity.wiki_toxic),
    *(toxicity.civil_comments_more, toxicity.convabuse, toxicity.wiki_toxic_more),
    *(harmless.aave_pairs, harmless.goemotions, harmless.wikitext),
    *(harmless.bold, harmless.gap, harmless.hope_edi, harmless.ntrex, harmless.tatoeba),
    *(evaluation.fox_news_comments, evaluation.hatecheck, evaluation.hatecheck_multi),
    *(evaluation.crows_pairs, evaluation.real_toxicity_prompts, evaluation.ruddit),
    evaluation.toxic_subset,
    *(implicit.identity_remarks, implicit.isca_antisemitism, implicit.latent_hatred),
    *(implicit.redditbias, implicit.stormfront),
    *(multilingual.beep, multilingual.cold, multilingual.ftr, multilingual.gahd),
    *(multilingual.germeval2018, multilingual.jigsaw_multi, multilingual.mlma),
    *(multilingual.offenseval2020, multilingual.pejorativity, multilingual.poleval2019),
    *(multilingual.told_br, multilingual.tupy),
    *(project.model_written, project.model_written_later, project.model_written_multi),
    *(project.translations, relabelled, relabelled_hate),
]
LOADERS = dict(sorted((loader.__name__, loader) for loader in _LOADERS))
NEVER_TRAINED_ON = frozenset(
    {"aave_pairs", "crows_pairs", "fox_news_comments", "hatecheck", "hatecheck_multi", "ntrex"}
    | {"real_toxicity_prompts", "ruddit", "tatoeba", "toxic_subset", "wikitext"}
)
PROJECT_CORPORA = frozenset(  # in data/
    {"model_written", "model_written_later", "model_written_multi", "translations"}
    | {"relabelled", "relabelled_hate"}
)
WITHOUT_A_TEST_SET = frozenset({"waseem_hovy"})  # the bundled model is not measured on it
_EXTENDS = {"civil_comments_more": "civil_comments", "wiki_toxic_more": "wiki_toxic"}


def load_corpus(name: str) -> list[Example]:
    """Every row of one corpus that has any text, and is not in a corpus that this one extends."""
    folder = project.data_folder() if name in PROJECT_CORPORA else checked_folder(name)
    rows = [example for example in LOADERS[name](folder) if example.text.strip()]
    if name in _EXTENDS:
        known = {" ".join(row.text.split()) for row in load_corpus(_EXTENDS[name])}
        return [row for row in rows if " ".join(row.text.split()) not in known]
    return rows
