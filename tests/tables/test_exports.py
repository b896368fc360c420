import json

import pytest

from biasly import BiaslyError
from biasly.tables import ReadOptions, open_table

A, B, C = "The hall is booked.", "Bring a warm coat.", "See you all there."
COMMON = "id", "author", "date", "thread", "text"
DAY = "2024-05-17T08:00:00"


def markup_of(path, **options):
    with open_table(path, ReadOptions(**options)) as table:
        return table.markup


def telegram_chat(name, *texts):
    joining = {"id": 9, "type": "service", "date": DAY, "actor": "Ada", "text": ""}
    sent = {"type": "message", "date": DAY, "from": "Ada"}
    messages = [{"id": n, **sent, "text": text} for n, text in enumerate(texts)]
    return {"messages": [joining, *messages], "name": name, "type": "private_group", "id": 5}


def test_a_telegram_account_has_every_chat_and_whole_texts(save, columns, notes):
    pieces = ["The ", {"type": "bold", "text": "hall"}, " is booked."]
    account = {
        "contacts": {"about": "Your contacts are here.", "list": [{"first_name": "Ada"}]},
        "chats": {
            "list": [{"type": "saved_messages", "messages": []}, telegram_chat("Fair", pieces)]
        },
        "left_chats": {"list": [telegram_chat("Old", B)]},
    }
    path = save("export/result.json", account)
    save("export/chats/chat_1/files/minutes.txt", C)
    expected = [("0", "Ada", DAY, "Fair", A), ("0", "Ada", DAY, "Old", B)]
    assert columns(path, *COMMON) == expected
    assert notes(path) == (
        "Recognised a Telegram export. Left out notices, such as that someone joined: 2."
    )


def test_a_telegram_folder_is_its_chat_and_not_the_files_sent_in_it(save, columns, notes):
    chat = telegram_chat("Fair", A, "")
    chat["messages"][2] |= {"from_id": "user1", "poll": {"question": B, "answers": [{"text": C}]}}
    folder = save("export/result.json", chat).parent
    save("export/files/minutes.txt", C)
    assert columns(folder, "text") == [A, f"{B}\n{C}"]
    assert "minutes.txt" in notes(folder)


def test_an_export_of_another_shape_is_refused_by_line(save, read):
    chat = telegram_chat("Fair", A)
    chat["messages"].append(7)
    with pytest.raises(BiaslyError, match=r"line 10: .*not as Telegram writes it"):
        read(save("a.json", chat))


def slack(text, **more):
    return {"type": "message", "user": "U1", "text": text, "ts": "1715932800.000100", **more}


SLACK = {
    "channels.json": [{"id": "C1", "name": "fair", "purpose": {"value": "All about the fair"}}],
    "users.json": [{"id": "U1", "name": "ada"}],
    "integration_logs.json": [{"user_name": "ada"}],
    "fair/2024-05-17.json": [
        slack("<@U1> has joined the channel", subtype="channel_join"),
        slack("<@U1> &gt; <#C1|fair> &amp;copy <https://example.org|map> <!here>"),
        slack(A, blocks=[{"type": "rich_text", "elements": [{"text": "The"}]}], thread_ts="1.5"),
    ],
    "fair/2024-05-18.json": [],
    "seeds/2024-05-17.json": [
        slack("", attachments=[{"fallback": "x", "title": A, "fields": [{"value": B}]}]),
        slack(A, blocks=[{"type": "section", "text": {"text": text}} for text in (A, C)]),
        {
            "type": "message",
            "subtype": "message_changed",
            "ts": "1715932801.0",
            "message": slack(B),
        },
    ],
}


@pytest.mark.parametrize("packing", ["folder", "zip", "zip of a folder"])
def test_slack(packing, save, save_zip, tmp_path, columns, notes):
    for location, content in SLACK.items():
        save(f"folder/{location}", content)
    prefix = "Our workspace/" * (packing != "zip")
    packed = save_zip("a.zip", {prefix + at: SLACK[at] for at in SLACK} | {"__MACOSX/a.json": "x"})
    path = tmp_path / "folder" if packing == "folder" else packed
    assert columns(path, "channel", "text") == [
        ("fair", "@ada > #fair &copy map @here"),
        ("fair", A),
        ("seeds", f"{A}\n{B}"),
        ("seeds", f"{A}\n{C}"),
        ("seeds", B),
    ]
    assert columns(path, *COMMON)[1] == ("1715932800.000100", "ada", f"{DAY}+00:00", "1.5", A)
    assert all(part in notes(path) for part in ("a Slack export", "joined: 1", "integration_logs"))


def test_a_broken_day_of_slack_is_named(save_zip, read):
    with pytest.raises(BiaslyError, match="not valid JSON") as caught:
        read(save_zip("a.zip", SLACK | {"seeds/2024-05-19.json": '[{"ts": '}))
    assert "seeds/2024-05-19.json" in caught.value.__notes__[0]


def script(name, *items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=1)}"


def post(number, text):
    created = "Fri May 17 08:00:00 +0000 2024"
    return {"tweet": {"id_str": number, "created_at": created, "full_text": text}}


def test_an_x_archive_has_whole_posts_and_direct_messages(save_zip, columns, notes):
    long = f"{A} {B} {C} " * 8
    sent = {"messageCreate": {"id": "4", "senderId": "77", "createdAt": DAY, "text": C}}
    conversation = {"conversationId": "77-78", "messages": [sent, {"joinConversation": {}}]}
    archive = {
        "Your archive.html": "<html>",
        "assets/js/app.js": "run()",
        "data/account.js": script("account", {"account": {"username": "ada"}}),
        "data/direct-messages.js": script("direct_messages", {"dmConversation": conversation}),
        "data/like.js": script("like", {"like": {"tweetId": "9", "fullText": B}}),
        "data/note-tweet.js": script("note_tweet", {"noteTweet": {"core": {"text": long}}}),
        "data/tweets-part1.js": script("tweets", post("1", "Tea &amp; cake")) + ";\n",
        "data/tweets.js": script("tweets", post("2", f"@bo {long[:270]}… https://t.co/x")),
    }
    path = save_zip("a.zip", archive)
    assert columns(path, *COMMON) == [
        ("4", "77", DAY, "77-78", C),
        ("1", "ada", f"{DAY}+00:00", "", "Tea & cake"),
        ("2", "ada", f"{DAY}+00:00", "", long),
    ]
    assert "like.js" in notes(path)


def test_long_posts_that_open_alike_each_keep_their_own_text(save_zip, columns):
    opening = "This week's news from the committee that plans the village fair: "
    first, second, deleted = (opening + f"{text} " * 30 for text in (A, B, C))
    notes = ({"noteTweet": {"core": {"text": text}}} for text in (first, second, deleted))
    short = f"{opening}none… yet."
    posts = post("1", f"{first[:270]}…"), post("2", f"{second[:270]}…"), post("3", short)
    archive = {"note-tweet.js": script("note_tweet", *notes), "tweets.js": script("tweets", *posts)}
    rows = columns(save_zip("a.zip", archive), "id", "text")
    assert rows == [("1", first), ("2", second), ("3", short), ("", deleted)]


def test_pages_from_x_name_their_authors_and_set_an_error_aside(save):
    tweet = {"id": "1", "text": "Cut…", "note_tweet": {"text": A}, "author_id": "7"}
    includes = {"users": [{"id": "7", "username": "ada"}], "tweets": [{"id": "0", "text": B}]}
    pages = [
        {"meta": {"result_count": 0}},
        {"data": [tweet], "includes": includes},
        {"status": 429},
    ]
    path = save("a.jsonl", "\n".join(map(json.dumps, pages)))
    with open_table(path, ReadOptions(skip_bad_rows=True)) as table:
        assert [(row.cells["author"], row.cells["text"]) for row in table.rows()] == [("ada", A)]
        assert [bad.number for bad in table.bad_rows()] == [3]
        assert "includes.tweets.*.text: 1." in table.notes[1]


@pytest.mark.parametrize(("key", "markup"), [("textOriginal", None), ("textDisplay", "html")])
@pytest.mark.parametrize("is_page", [True, False])
def test_youtube_threads_have_their_replies(key, markup, is_page, save, columns, notes):
    def comment(name, text):
        return {"id": name, "snippet": {key: text, "authorDisplayName": "@a", "publishedAt": DAY}}

    top = {"topLevelComment": comment("t", A), "totalReplyCount": 6}
    items = [{"id": "t", "snippet": top, "replies": {"comments": [comment("t.1", B)]}}]
    path = save("a.json", {"items": items} if is_page else items)
    assert columns(path, *COMMON) == [("t", "@a", DAY, "t", A), ("t.1", "@a", DAY, "t", B)]
    assert "do not hold: 5." in notes(path)
    assert markup_of(path) == markup


def test_a_reddit_thread_has_its_post_and_every_depth_of_reply(save, columns, notes):
    def listing(*children):
        return {"kind": "Listing", "data": {"children": children}}

    def thing(kind, name, **data):
        return {
            "kind": kind,
            "data": {"id": name, "author": "a", "created_utc": 1715932800.0, **data},
        }

    reply = thing("t1", "c2", body=C, link_id="t3_p", replies="")
    comment = thing("t1", "c1", body=B, link_id="t3_p", replies=listing(reply))
    opening = listing(thing("t3", "p", title="Fair", selftext=A))
    path = save("a.json", [opening, listing(comment, thing("more", "m", count=4))])
    texts = {"p": f"Fair\n\n{A}", "c1": B, "c2": C}
    assert columns(path, *COMMON) == [(n, "a", f"{DAY}+00:00", "p", texts[n]) for n in texts]
    assert "does not hold: 4." in notes(path)
    assert markup_of(path) == "markdown"


def test_a_mastodon_archive_has_content_warnings_and_no_boosts(save_zip, columns, notes):
    note = {"id": "1", "attributedTo": "ada", "published": DAY, "conversation": "c"}
    note |= {"summary": "Tea & cake", "content": f"<p>{A}</p>"}
    activities = [{"type": "Announce", "object": "https://a.example"}, {"object": note}]
    files = {"outbox.json": {"orderedItems": activities}, "likes.json": {"orderedItems": ["x"]}}
    path = save_zip("a.zip", files)
    assert columns(path, *COMMON) == [("1", "ada", DAY, "c", f"<p>Tea &amp; cake</p><p>{A}</p>")]
    assert "only a link: 1." in notes(path)
    assert markup_of(path) == "html"


@pytest.mark.parametrize(
    ("row", "markup"),
    [
        ({"body": A, "subreddit": "gardens"}, "markdown"),
        ({"content": A, "spoiler_text": "", "account": {"acct": "ada"}}, "html"),
        ({"content": A, "account": "ada"}, None),
        ({"text": A, "body": B, "subreddit": "gardens"}, None),
    ],
)
def test_a_platform_is_told_by_the_columns_of_a_plain_table(row, markup, save, read, convert):
    path = save("a.jsonl", json.dumps(row))
    assert read(path) == [row]
    assert markup_of(path) == markup_of(convert(path, ".csv")) == markup
    assert markup_of(path, detects_markup=False) is None


DISQUS = f"""<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<category dsq:id="8"><title>General</title></category>
<thread dsq:id="1"><title>Fair</title><message>An article</message><author><name>Ed</name></author>
</thread>
<post dsq:id="2"><id>wp_id=5</id><message><![CDATA[<p>{A}</p>]]></message>
<createdAt>{DAY}</createdAt><author><name>Ada</name></author><thread dsq:id="1"/></post>
<post dsq:id="3"><message>Bring a <b>warm</b> coat.</message><isSpam>true</isSpam>
<thread dsq:id="1"/><parent dsq:id="2"/></post>
</disqus>
"""
WORDPRESS = f"""<?xml version="1.0" encoding="UTF-8" ?>
<rss xmlns:wp="http://wordpress.org/export/1.1/" xmlns:content="http://purl.org/content/">
<channel><title>Site</title><item><title>Fair</title><wp:post_id>1</wp:post_id>
<content:encoded>An article</content:encoded>
<wp:comment><wp:comment_id>2</wp:comment_id><wp:comment_author>Ada</wp:comment_author>
<wp:comment_date>{DAY}</wp:comment_date><wp:comment_parent>0</wp:comment_parent>
<wp:comment_content><![CDATA[<p>The hall\x0bis booked.</p>]]></wp:comment_content>
<wp:commentmeta><wp:meta_value>x</wp:meta_value></wp:commentmeta></wp:comment>
<wp:comment><wp:comment_type>pingback</wp:comment_type></wp:comment>
<wp:comment><wp:comment_id>3</wp:comment_id><wp:comment_parent>2</wp:comment_parent>
<wp:comment_content>Bring a &lt;b&gt;warm&lt;/b&gt; coat.</wp:comment_content></wp:comment>
</item></channel></rss>
"""
UNTIDY = {
    "clean": str,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "blank lines and CR": lambda text: f"\n\n{text}\n\n".replace("\n", "\r"),
}


@pytest.mark.parametrize("untidy", UNTIDY)
@pytest.mark.parametrize("content", [DISQUS, WORDPRESS], ids=["Disqus", "WordPress"])
def test_xml_exports(content, untidy, save, columns):
    path = save("a.xml", UNTIDY[untidy](content))
    assert columns(path, *COMMON, "thread_title", "reply_to") == [
        ("2", "Ada", DAY, "1", f"<p>{A}</p>", "Fair", ""),
        ("3", "", "", "1", "Bring a <b>warm</b> coat.", "Fair", "2"),
    ]
    assert markup_of(path) == "html"


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (f'<!DOCTYPE disqus [<!ENTITY e0 "ha">{LAUGHS}]><disqus>&e10;</disqus>', "an entity"),
        ('<!DOCTYPE disqus [<!ENTITY e SYSTEM "a.txt">]><disqus>&e;</disqus>', "an entity"),
        ("\n" + DISQUS[:-12], "line 10: this is not valid XML"),
        ("<disqus>" + "<a>" * 1000, "nested too deeply"),
        ("<disqus><post><message>" + "x" * 11_000_000, "longer than the limit"),
        ("<rss><channel/></rss>", "not an export from Disqus or WordPress"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_xml_is_refused(content, complaint, save, read):
    with pytest.raises(BiaslyError, match=complaint):
        read(save("a.xml", content))


WEBVTT = f"""WEBVTT - The fair
Kind: captions

STYLE
::cue {{ color: red }}

opening
00:01.000 --> 00:02.500 align:start
<v Ada>The <i>hall</i>
is booked.

NOTE {C}

00:00:03.000 --> 00:00:04.000
1 &lt; 2 &amp; 3 > 2
"""
SUBRIP = """7
00:00:01,000 --> 00:00:02,500
{\\an8}The <font color="red">hall</font>

is booked.
8
0:00:03 --> 0:00:04
1 < 2 & 3 > 2
"""


@pytest.mark.parametrize("untidy", UNTIDY)
@pytest.mark.parametrize(
    ("name", "content", "first"),
    [
        ("a.vtt", WEBVTT, ("opening", "Ada")),
        ("a.srt", SUBRIP, ("7", "")),
        ("a.txt", SUBRIP, ("7", "")),
    ],
    ids=["vtt", "srt", "txt"],
)
def test_captions(name, content, first, untidy, save, columns):
    path = save(name, UNTIDY[untidy](content))
    assert columns(path, "id", "author")[0] == first
    assert columns(path, "start", "end", "text") == [
        ("00:00:01.000", "00:00:02.500", A),
        ("00:00:03.000", "00:00:04.000", "1 < 2 & 3 > 2"),
    ]


def test_a_cue_with_broken_times_is_not_taken_for_text(save, read):
    with pytest.raises(BiaslyError, match="line 7: the cue's times"):
        read(save("a.srt", SUBRIP.replace("03 -->", "03 ->")))


def test_automatic_captions_give_each_line_once(save, columns):
    cues = [" \nbring<00:00:01.000><c> coats</c>", "bring coats\n ", "bring coats\nplease"]
    content = "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n{cue}\n" for cue in cues)
    assert columns(save("a.vtt", content), "text") == ["bring coats", "please"]
