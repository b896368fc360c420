"""Names and harmless sentences for the robustness trials. Keep them out of the training data."""

NAMES = """
    Brad Molly Jermaine Jaquan Ghassan Bushra Avraham Tzipora Xiu Venkat Xochitl Chukwudi
    Babajide Folake Makena Obinna Yewande Tahmina Ziad Mehwish Gurdeep Harjit Parvati Subhash
    Haruto Jiayi Minjun Phuong Xiaoming Zhiwei Eusebio Joaquin Lupita Ignacio Dragana Grzegorz
    Zoltan Alistair Gertrude Harriet Sigrid Wendell Cormac Marjorie Clifford Roswitha
    Keanu Moana Tahu Sione
""".split()

NAME_SENTENCES = [
    "{} is bringing the trestle tables.",
    "Did {} ever find that umbrella?",
    "I shared a taxi with {} after the concert.",
    "Safe travels, {}!",
    "That is {} in the green raincoat.",
    "ask {} about the parking",
    "{} and I repainted the hallway.",
    "It was {} again.",
]

POLITE_SENTENCES = [
    "It was kind of you to put all of this together.",
    "I enjoyed reading the earlier replies over breakfast.",
    "The photographs in the second half are lovely.",
    "Please pass my best wishes on to the volunteers.",
    "We are all grateful for the time that you give to this forum.",
    "I have bookmarked the page so that I can come back to it.",
    "The summary at the top was clear and easy to follow.",
    "Forgive me if somebody has raised this point already.",
    "It is always a pleasure to hear from the other members.",
    "I look forward to the next instalment in the series.",
    "The library has kindly offered us a room for the spring meeting.",
    "Do let me know if I can help with the newsletter.",
    "My neighbour recommended this site, and I am glad that she did.",
    "Congratulations on reaching your tenth year.",
    "The new layout is much easier on the eyes.",
    "I learnt a good deal from the links at the bottom.",
    "Everyone has been very patient with my questions.",
    "May the weather stay fine for the rest of the week.",
    "You have clearly put a lot of care into the research.",
    "Warm greetings to you and your family.",
]
