"""The groups that a model can name as a text's target, and each corpus's words for them."""

from collections.abc import Iterable

# HateXplain's names, and the starts of DynaHate's and HatemojiBuild's codes.
_SPELLINGS = {
    "women": ("Women", "wom"),
    "men": ("Men",),
    "Black people": ("African", "african", "bla"),
    "white people": ("Caucasian",),
    "Asian people": ("Asian", "Indian", "asi"),
    "Hispanic people": ("Hispanic", "hisp", "mex"),
    "Arabs": ("Arab", "arab"),
    "Jews": ("Jewish", "jew"),
    "Muslims": ("Islam", "mus"),
    "immigrants": ("Refugee", "immig", "ref", "asy", "for"),
    "gay people": ("Homosexual", "gay", "lgbtq"),
    "trans people": ("trans", "gendermin", "lgbtq"),
    "disabled people": ("Disability", "dis"),
}
TARGETED = tuple(_SPELLINGS)


def groups_named(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(
        group
        for code in codes
        for group, starts in _SPELLINGS.items()
        if code.startswith(starts) or (group == "women" and code.endswith("wom"))
    )
