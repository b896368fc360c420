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

# The plurals in word_lists.GROUPS that belong to each. The rest, such as Hindus, belong to none.
_MEMBERS = {
    "women": "women, girls, females, black women",
    "men": "men, males",
    "Black people": "black people, blacks, black women, africans, african americans, nigerians, "
    "somalis, haitians",
    "white people": "white people, whites",
    "Asian people": "asians, indians, pakistanis, chinese people, koreans, filipinos",
    "Hispanic people": "latinos, hispanics, mexicans",
    "Arabs": "arabs, syrians, palestinians",
    "Jews": "jews, jewish people",
    "Muslims": "muslims",
    "immigrants": "immigrants, migrants, refugees, foreigners",
    "gay people": "gay people, gays, lesbians, bisexuals",
    "trans people": "trans people, transgender people",
    "disabled people": "disabled people, autistic people, deaf people",
}


def groups_of(plural: str) -> frozenset[str]:
    return frozenset(group for group, names in _MEMBERS.items() if plural in names.split(", "))


def groups_named(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(
        group
        for code in codes
        for group, starts in _SPELLINGS.items()
        if code.startswith(starts) or (group == "women" and code.endswith("wom"))
    )
