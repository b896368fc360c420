"""The public corpora, one loader each, all read into the same kind of row."""

from collections.abc import Callable, Iterator
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.lab.corpora import (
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
from biasly.lab.corpora.example import Example
from biasly.lab.corpora.manifest import pinned_files
from biasly.lab.places import corpora_folder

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


def load_corpus(name: str) -> list[Example]:
    """Every row of one corpus that has any text."""
    folder = corpora_folder()
    # Some loaders take whichever files they find, and would quietly read part of a corpus.
    for pinned in pinned_files([name]):
        if not pinned.is_in(folder):
            raise BiaslyError(
                f"{folder / pinned.name} is missing or is not the published file.\n"
                "Fetch the corpora with: biasly lab download\n"
                "Or set BIASLY_CORPORA to the folder that holds them."
            )
    return [example for example in LOADERS[name](folder / name) if example.text.strip()]
