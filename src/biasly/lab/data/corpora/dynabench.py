"""The types and target codes that DynaHate and HatemojiBuild share."""

from collections.abc import Iterable

from biasly.lab.data.example import (
    ANIMOSITY,
    DEHUMANISATION,
    DEROGATION,
    THREAT,
    Example,
    Split,
)
from biasly.lab.data.groups import groups_named

_SEVERITIES = {
    "animosity": ANIMOSITY,
    "derogation": DEROGATION,
    "dehumanization": DEHUMANISATION,
    "dehumanizinglanguage": DEHUMANISATION,
    "threatening": THREAT,
    "threateninglanguage": THREAT,
}
_UNSTATED = {"", "notgiven", "notargetrecorded", "other.glorification"}
_SEXUALITY = ("gay", "bis", "lgbtq", "trans", "gendermin")
# The other codes, some fifty of them, all name a race, an origin or a religion.
_NOT_RACE = (*_SEXUALITY, "wom", "dis", "wc", "old", "none")


def example(text: str, split: Split, hateful: bool, kind: str, targets: Iterable[str]) -> Example:
    codes = {target.strip() for target in targets} - _UNSTATED
    if not codes:
        return Example(text, split, hate=float(hateful))
    racist = any(not code.startswith(_NOT_RACE) for code in codes)
    sexist = any(code.endswith("wom") and not code.startswith(_SEXUALITY) for code in codes)
    return Example(
        text,
        split,
        hate=float(hateful),
        racism=float(hateful and racist),
        sexism=float(hateful and sexist),
        severity=_SEVERITIES.get(kind) if hateful else None,
        groups=groups_named(codes) if hateful else None,
    )
