"""The public corpora, one loader each, all read into the same kind of row."""

from collections.abc import Callable, Iterator
from pathlib import Path

from biasly.lab.data.corpora import (
    aave_pairs,
    cad,
    civil_comments,
    davidson,
    dynahate,
    edos,
    fox_news_comments,
    ghc,
    goemotions,
    guest_misogyny,
    hatecheck,
    hatemoji_build,
    hatexplain,
    mhs,
    sbic,
    toxic_spans,
    waseem_hovy,
    wiki_toxic,
    wikitext,
)
from biasly.lab.data.corpora.manifest import checked_folder
from biasly.lab.data.example import Example

LOADERS: dict[str, Callable[[Path], Iterator[Example]]] = {
    "aave_pairs": aave_pairs.load,
    "cad": cad.load,
    "civil_comments": civil_comments.load,
    "davidson": davidson.load,
    "dynahate": dynahate.load,
    "edos": edos.load,
    "fox_news_comments": fox_news_comments.load,
    "ghc": ghc.load,
    "goemotions": goemotions.load,
    "guest_misogyny": guest_misogyny.load,
    "hatecheck": hatecheck.load,
    "hatemoji_build": hatemoji_build.load,
    "hatexplain": hatexplain.load,
    "mhs": mhs.load,
    "sbic": sbic.load,
    "toxic_spans": toxic_spans.load,
    "waseem_hovy": waseem_hovy.load,
    "wiki_toxic": wiki_toxic.load,
    "wikitext": wikitext.load,
}
NEVER_TRAINED_ON = frozenset({"aave_pairs", "fox_news_comments", "hatecheck", "wikitext"})
WITHOUT_A_TEST_SET = frozenset({"waseem_hovy"})  # no figure of the bundled model comes from it


def load_corpus(name: str) -> list[Example]:
    """Every row of one corpus that has any text."""
    return [example for example in LOADERS[name](checked_folder(name)) if example.text.strip()]
