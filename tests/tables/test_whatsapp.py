import pytest

from biasly.tables import Format

STARTS = [
    "[17/05/24, 21:14:00] ",
    "[5/17/24, 9:14:00\u202fPM] ",
    "[17.05.24, 21:14:00] ",
    "[17-05-2024 21:14:00] ",
    "[2024-05-17, 9:14:00 p.m.] ",
    "[17.5.2024 klo 21.14.00] ",
    "[2024/5/17 下午9:14:00] ",
    "[2024. 5. 17. 오후 9:14:00] ",
    "[21:14, 17/05/2024] ",
    "[17/5/2567 21:14:00] ",
    "[17 May 2024, 21:14:00] ",
    "[May 17, 2024 at 9:14:00 PM] ",
    "17/05/2024, 21:14:00: ",
    "17/05/2024, 21:14 - ",
    "5/17/24, 9:14\u202fpm - ",
    "17/5/24, 9:14 p.\u00a0m. - ",
    "17/05/2024 à 21:14 - ",
    "17.05.24, 9:14 abends - ",
    "17.05.2024 ÖS 9:14 - ",
    "17/05/24 21.14 - ",
    "2024/05/17 21:14 - ",
    "2024년 5월 17일 오후 9:14 - ",
    "\u200f١٧\u200f/٥\u200f/٢٠٢٤، ٩:١٤ م - ",
]


@pytest.mark.parametrize("start", STARTS)
def test_a_chat_in_any_locale_has_the_same_rows(start, save, read):
    chat = (
        f"\ufeff{start}Ada B: To bring:\r\n\r\ncoats\r\n{start}\u202a+44 7700\u202c: Note: ok\r\n"
    )
    assert read(save("a.txt", chat)) == [
        {"author": "Ada B", "date": "2024-05-17T21:14:00", "text": "To bring:\n\ncoats"},
        {"author": "+44 7700", "date": "2024-05-17T21:14:00", "text": "Note: ok"},
    ]


@pytest.mark.parametrize(
    ("written", "first"),
    [
        ("01/02/24 13/02/24", "2024-02-01T00:05:00"),
        ("01/02/24 01/13/24", "2024-01-02T00:05:00"),
        ("01/02/24 02/01/24", "2024-01-02T00:05:00"),  # only so do they run forward
        ("01.02.24", "2024-02-01T00:05:00"),
        ("24/03/12 24/03/13", "2024-03-12T00:05:00"),
        ("01/02/24 01/03/24", "01/02/24 00:05:00"),
        ("1403/02/28", "1403/02/28 00:05:00"),
    ],
)
def test_the_order_of_a_date_comes_from_the_whole_chat(written, first, save, columns, notes):
    path = save("a.txt", "".join(f"{day}, 12:05 AM - Ada: Hello\n" for day in written.split()))
    assert columns(path, "date")[0] == first
    assert ("--date-order" in notes(path)) == ("T" not in first)


@pytest.mark.parametrize(
    "chat",
    [
        '{0} - Messages are end-to-end encrypted.\n{0} - Ada named the group "Fair: May"\n'
        "{0} - Ada: Hello\n{0} - Bo: image omitted\n",
        "[{0}] Fair: \u200eMessages are end-to-end encrypted.\n[{0}] Bo: \u200eAda added Bo\n"
        "[{0}] Ada: Hello\n\u200e[{0}] Bo: \u200eimage omitted\n",
    ],
    ids=["Android", "iOS"],
)
def test_notices_are_counted_and_are_no_rows(chat, save_zip, columns, notes):
    files = {"_chat.txt": chat.format("17/05/24, 21:14"), "minutes.txt": "Sent in the chat"}
    path = save_zip("a.zip", files)
    assert columns(path, "author", "text") == [("Ada", "Hello"), ("Bo", "image omitted")]
    assert "someone joined: 2." in notes(path)


def test_a_direction_mark_alone_does_not_make_a_notice(save, columns):
    chat = "[17/05/24, 21:14:00] Ada: Hello\n[17/05/24, 21:15:00] Bo: \u200eYou look well\n"
    assert columns(save("a.txt", chat), "text") == ["Hello", "You look well"]


def test_a_chat_with_unknown_dates_is_not_read_as_lines_in_silence(save, notes):
    assert "may be a chat" in notes(save("a.txt", "17 mai 2024, 21:14 - Ada: Bonjour\n"))


def test_what_is_not_understood_is_said(save, columns, notes):
    chat = "17/05/24, 9:14 jioni - Ada: Look\n[16/05/24, 10:00:00] Bo: Pasted\n"
    path = save("a.txt", chat)
    assert columns(path, "date", "text") == [
        ("2024-05-17", "Look\n[16/05/24, 10:00:00] Bo: Pasted")
    ]
    assert "have only their day" in notes(path)
    assert "The first is line 2." in notes(path)


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["2024-05-17 21:14 - started", "2024-05-17 21:15 - stopped"], {}),
        (["Hello", "[17/05/24, 21:14:00] Ada: Quoted", "Goodbye"], {}),
        (["[17/05/24, 21:14:00] Ada: Hello", "again"], {"format": Format.LINES}),
    ],
)
def test_other_text_files_keep_one_text_a_line(lines, options, save, columns):
    assert columns(save("a.txt", "\n".join(lines)), "text", **options) == lines
