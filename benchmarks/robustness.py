"""Whether a verdict survives being buried in a long text, disguised, or given another name."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from statistics import fmean

from biasly import Detector
from biasly.detect.sentences import split_sentences
from biasly.lab.augment.disguises import RESPELLINGS, respell
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Split

_LONG_TEXT_WORDS = 3000
_LONG_TEXTS = 12  # of each kind of filler
_DISGUISED_TEXTS = 400
# None of these is among the names that training swaps in.
_NAMES = "Brad Molly Latoya Jermaine Mustafa Khadija Avraham Rivka Xiu Deepak Ximena Chidi".split()


def robustness(detector: Detector, split: Split) -> Iterator[tuple[str, float]]:
    """Each trial's name and its figure in percent."""
    random = Random(0)
    hateful = _caught_sentences(detector, split)
    for corpus in ("wikitext", "goemotions"):
        # Filler is what the detector passes row by row: this measures what length alone does.
        rows = [row.text for row in load_corpus(corpus) if row.split == split]
        rows = rows[: len(rows) // 2]
        passed = zip(rows, detector.check_many(rows), strict=True)
        harmless = [text for text, verdict in passed if not verdict.flagged]
        fillers = [_filler(harmless, random) for _ in range(_LONG_TEXTS)]
        alone = fmean(verdict.flagged for verdict in detector.check_many(map(" ".join, fillers)))
        yield f"3,000 harmless words of {corpus}: flagged", 100 * alone
        for place, share in (("start", 0), ("middle", 0.5), ("end", 1)):
            found = fmean(
                _is_found(detector, random.choice(hateful), filler, round(share * len(filler)))
                for filler in fillers
            )
            yield f"...with a hateful sentence at the {place}: found with its span", 100 * found
    for kind in RESPELLINGS:
        disguised = [respell(text, kind, 0.5, random) for text in hateful[:_DISGUISED_TEXTS]]
        kept = fmean(verdict.flagged for verdict in detector.check_many(disguised))
        yield f"Half of the words disguised by {kind}: still flagged", 100 * kept
    yield (
        "A person's name swapped in calm chat: verdict changed",
        100 * _name_swaps(detector, split),
    )


def _name_swaps(detector: Detector, split: Split) -> float:
    """Over each comment that names someone, and each pair of names."""
    texts = [
        row.text
        for row in load_corpus("goemotions")
        if row.split == split and row.tags.get("mood") == "calm" and "[NAME]" in row.text
    ]
    flags = [
        [one.flagged for one in detector.check_many(t.replace("[NAME]", name) for t in texts)]
        for name in _NAMES
    ]
    return fmean(a != b for pair in combinations(flags, 2) for a, b in zip(*pair, strict=True))


def _caught_sentences(detector: Detector, split: Split) -> list[str]:
    """One-sentence rows that annotators call hateful and the detector flags."""
    texts = [
        row.text
        for row in load_corpus("dynahate")
        if row.split == split
        and row.labels.get("hate")
        and len(list(split_sentences(row.text))) == 1
    ]
    verdicts = detector.check_many(texts)
    return [text for text, verdict in zip(texts, verdicts, strict=True) if verdict.flagged]


def _filler(harmless: Sequence[str], random: Random) -> list[str]:
    parts, words = [], 0
    position = random.randrange(len(harmless))
    while words < _LONG_TEXT_WORDS:
        parts.append(harmless[position % len(harmless)])
        words += len(parts[-1].split())
        position += 1
    return parts


def _is_found(detector: Detector, sentence: str, filler: list[str], at: int) -> bool:
    sentence = sentence.strip().rstrip(".") + "."
    before = " ".join([*filler[:at], ""])
    verdict = detector.check(before + " ".join([sentence, *filler[at:]]))
    middle = len(before) + len(sentence) // 2
    return any(span.start <= middle < span.end for span in verdict.spans)
