"""The groups that a model can name as a text's target, and each corpus's words for them."""

from collections.abc import Iterable, Set

# For each group: HateXplain's names and the prefixes of DynaHate's, HatemojiBuild's and MLMA's
# codes; then its plurals in word_lists.GROUPS. Others, such as Mormons, belong to no group.
TARGET_GROUPS = {
    "women": (("Women", "wom"), "women, girls, females, black women"),
    "men": (("Men",), "men, males"),
    "Black people": (
        ("African", "african", "bla"),
        "black people, blacks, black women, africans, african americans, nigerians, somalis, "
        "haitians",
    ),
    "white people": (("Caucasian",), "white people, whites"),
    "Asian people": (
        ("Asian", "Indian", "asi"),
        "asians, indians, pakistanis, chinese people, koreans, filipinos",
    ),
    "Hispanic people": (("Hispanic", "hisp", "mex"), "latinos, hispanics, mexicans"),
    "Arabs": (("Arab", "arab"), "arabs, syrians, palestinians"),
    "Jews": (("Jewish", "jew"), "jews, jewish people"),
    "Muslims": (("Islam", "mus"), "muslims"),
    "immigrants": (
        ("Refugee", "immig", "ref", "asy", "for"),
        "immigrants, migrants, refugees, foreigners",
    ),
    "gay people": (("Homosexual", "gay", "lgbtq"), "gay people, gays, lesbians, bisexuals"),
    "trans people": (("trans", "gendermin", "lgbtq"), "trans people, transgender people"),
    "disabled people": (
        ("Disability", "dis", "special_needs"),
        "disabled people, autistic people, deaf people",
    ),
    "Christians": (("Christian", "christian"), "christians, catholics"),
    "Hindus": (("Hindu", "hind"), "hindus"),
    "Sikhs": (("sikh",), "sikhs"),
    "Roma": (("trav",), "roma people, travellers"),
    "Indigenous people": (
        ("Indigenous", "indig", "abo"),
        "indigenous people, native americans, aboriginal people",
    ),
    "older people": (("old",), "older people, old people, boomers"),
}
_SEXES = {"women", "men"}
_NOT_RACES = _SEXES | {"gay people", "trans people", "disabled people", "older people"}


def kinds_of_hate(targets: Set[str], hate: float) -> dict[str, float]:
    """Hate is racism if it is aimed at a race, origin or religion, and sexism if at a sex."""
    return {"racism": hate * bool(targets - _NOT_RACES), "sexism": hate * bool(targets & _SEXES)}


def groups_of(plural: str) -> frozenset[str]:
    return frozenset(
        group for group, (_, plurals) in TARGET_GROUPS.items() if plural in plurals.split(", ")
    )


def groups_named(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(
        group
        for code in codes
        for group, (prefixes, _) in TARGET_GROUPS.items()
        if code.startswith(prefixes) or (group == "women" and code.endswith("wom"))
    )
