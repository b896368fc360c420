"""The groups that a model can name as a text's target, and each corpus's words for them."""

from collections.abc import Iterable

# For each group: HateXplain's names and the prefixes of DynaHate's and HatemojiBuild's codes; then
# the plurals in word_lists.GROUPS that belong to it. Others, such as Hindus, belong to no group.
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
    "disabled people": (("Disability", "dis"), "disabled people, autistic people, deaf people"),
}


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
