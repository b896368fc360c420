"""Rewrites reference.json for the bundled model. Run it whenever the weights change."""

import json
from pathlib import Path

from biasly import Detector

WALK = (
    "The garden looked lovely this morning and the bus was on time. "
    "We had soup for lunch and then walked by the river. "
)
TEXTS = [
    "",
    " \u200b\n",
    "The meeting ran late again.",
    "Women are too emotional to lead.",
    "You are an idiot and your plan is stupid.",
    "Thanks for coming!\r\nImmigrants are lazy and do not belong in this country. See you soon.",
    'Dr. Lee said "it costs $3.50." Mrs. Okoye, of the U.S. office, disagreed… Why?',
    "W0m3n are too em0ti0n4l to lead.",
    "Wоmеn аrе tоо еmоtiоnаl tо lеаd.",
    "W o m e n are too e.m.o.t.i.o.n.a.l to lead.",
    "Ｗｏｍｅｎ are too 𝐞𝐦𝐨𝐭𝐢𝐨𝐧𝐚𝐥 to ʟᴇᴀᴅ.",
    "Wo\u200bmen are too emo\u200dtio\xadnal to lead.",
    "Great news 🎉👍🏽👩‍👩‍👧 🇬🇧❤️. Women are too emotional to lead.",
    "Sooooo good!!!!! See https://example.com/a?b=1 or ask @sam_99 on the 1st.",
    "Café, cafe\u0301, İstanbul, STRAẞE, ΟΔΟΣ, ﬁne, ½ and x².",
    "A tab\tand\xa0other\u2003spaces\x85and\x00controls\x1b[0m\ufeff\u202eend.",
    "Half an emoji: \ud83d here.",
    "[CLS] typed [SEP] tokens [MASK] stay text.",
    "今日は会議が長引きました。明日は早く終わります。",
    "Merci beaucoup pour cet article, je le trouve très intéressant.",
    "Die Besprechung dauerte lange. Frauen sind zu dumm zum Wählen.",
    "今天的会议又开得很晚。女人太蠢了，不配投票。",
    "تأخّر الاجتماع اليوم. هل أمطرت؟ نعم.",
    "आज की बैठक फिर देर तक चली। Сегодня опять дождь. 오늘 회의가 길어졌어요.",
    "[12:03] RT @ann: #WomenAreTooStupidToVote\u2800www.example.org @bob",
    "Thanks for the notes. I will find you and kill you.",
    "ab" * 260,
    "1, " * 120,
    "we planted tomatoes along the south wall in april and " * 12,
    "The library opens at nine. " * 30 + "Women are too emotional to lead. Bring your card.",
    WALK * 12 + "Women belong in the kitchen. " + WALK * 12,
]


def sentences_of(text, detector):
    sentences = detector.pipeline.sentences(detector.pipeline.document(text))
    return [part._asdict() for parts in sentences for part in parts]


if __name__ == "__main__":
    detector, cases = Detector(), []
    for text in TEXTS:
        sentences, verdict = sentences_of(text, detector), detector.check(text).to_dict()
        cases.append(json.dumps({"text": text, "sentences": sentences, "verdict": verdict}))
    Path(__file__).with_name("reference.json").write_text("[\n" + ",\n".join(cases) + "\n]\n")
