from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import BiaslyError, Detector
from biasly.detect.markup import read_prose
from biasly.detect.markup.markdown import MAX_MARKDOWN
from biasly.detect.sentences import split_sentences
from tests.detect.write_toy_model import RACIST, SEXIST, TOY_MODEL

PIECES = [
    *"<>&*_`[]()\n\r\t \\é😀\ud83d\0.",
    *"<p> </p> <b> </b> <code> </code> <br/> <!-- --> <![ </> <?x <script> &amp; &#x1F600;".split(),
    *(
        "word",
        "> ",
        "```",
        "\n\n",
        "- ",
        "    ",
        "[quote]",
        "[/quote]",
        "](u)",
        "|a|\n|-|\n",
        "&#9",
    ),
]


@pytest.fixture(scope="module")
def detectors():
    return {markup: Detector(model=TOY_MODEL, markup=markup) for markup in ("html", "markdown")}


@pytest.mark.parametrize(
    ("markup", "source", "sentences"),
    [
        ("html", "<p>One <b>t</b>wo</p><p>A &amp;\nB<br>C</p>", ["One two", "A & B", "C"]),
        ("html", "<a href='x>y' title=no>Yes</a><!-- no --><style>no</style>", ["Yes"]),
        ("html", "<BLOCKQUOTE>no<blockquote>no</blockquote>no</BLOCKQUOTE>Yes", ["Yes"]),
        ("html", "Run<code>no</code>now<pre>no</pre></code>Yes", ["Run now", "Yes"]),
        ("html", "1 < 2 & AT&T <!-- still read", ["1 < 2 & AT&T <!-- still read"]),
        ("html", "<![x]>A", ["A"]),
        ("markdown", "# One\n*T*wo\n[three](no) `no`\n- A &amp; B", ["One", "Two three", "A & B"]),
        ("html", "Use a <code> tag. Yes", ["Use a   tag.", "Yes"]),
        ("markdown", "> no\nYes\n>no\nToo", ["Yes", "Too"]),
        ("markdown", "> no\n> no\n\nYes\n\n```\nno\n```\n\n    no", ["Yes"]),
        ("markdown", '[quote="a, post:1"]\nno[quote]no[/quote]no\n[/quote]\nYes', ["Yes"]),
        ("markdown", "[quote]\nYes", ["[quote] Yes"]),
        ("markdown", "A <code>no</code>\n\n<div>\nB<!-- no -->\n</div>", ["A", "B"]),
        ("markdown", "|A|B|\n|-|-|\n|C|D|", ["A", "B", "C", "D"]),
    ],
)
def test_only_the_authors_own_words_are_read(markup, source, sentences):
    text = read_prose(source, markup).text
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


@settings(max_examples=600)
@given(st.sampled_from(["html", "markdown"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_every_word_leads_back_to_its_source_in_order(markup, pieces):
    source = "".join(pieces)
    prose = read_prose(source, markup)
    text = prose.text
    places = [prose.locate(*sentence) for sentence in split_sentences(text)]
    for (_, end), (start, _) in pairwise([(0, 0), *places, (len(source), 0)]):
        assert end <= start
    for at in range(len(text)):
        if text[at] in "é😀" and "&#" not in source:
            assert source[slice(*prose.locate(at, at + 1))] == text[at]


@pytest.mark.parametrize(
    ("markup", "before", "passage", "after", "redacted"),
    [
        (
            "html",
            "<p>Café 😀.</p><p><i>",
            "Moths</i> ran late&nbsp;again today&#46;",
            "</p>",
            "X</i>",
        ),
        (
            "markdown",
            "Café 😀.\n\n**",
            "Moths** ran *late* again\nnear our [garden](u).",
            " Bye.",
            "X**",
        ),
    ],
)
def test_a_span_points_into_the_source_and_redaction_leaves_it_balanced(
    markup, before, passage, after, redacted, detectors, toy
):
    source = before + passage + after
    (span,) = detectors[markup].check(source).spans
    assert source[span.start : span.end] == passage
    assert span.scores == toy.check(read_prose(source, markup).text).spans[0].scores
    assert detectors[markup].redact(source, replacement="X") == before + redacted + after


def test_a_quoted_reply_does_not_flag_the_one_who_answers_it(detectors, toy):
    source = f"> {RACIST}\n\nPlease do not say that."
    assert toy.check(source).flagged
    assert not detectors["markdown"].check(source).flagged


@pytest.mark.parametrize(
    ("markup", "source", "notes"),
    [
        ("markdown", f"> {SEXIST}", ("empty", "quotation_skipped")),
        ("markdown", f"- > {SEXIST}", ("empty", "quotation_skipped")),
        ("markdown", f"[quote]{SEXIST}[/quote]", ("empty", "quotation_skipped")),
        ("markdown", f"`{SEXIST}`", ("code_skipped", "empty")),
        ("markdown", f"```\n{SEXIST}\n```\n> Hi", ("code_skipped", "empty", "quotation_skipped")),
        ("html", f"<blockquote><p>{SEXIST}</p></blockquote>", ("empty", "quotation_skipped")),
        ("html", f"<pre>{SEXIST}</pre>", ("code_skipped", "empty")),
        ("html", "<blockquote> </blockquote><br>", ("empty",)),
        ("html", f"<blockquote>{SEXIST}</blockquote>That is untrue.", ()),
    ],
)
def test_a_text_with_nothing_left_to_score_says_what_was_skipped(markup, source, notes, detectors):
    assert detectors[markup].check(source).notes == notes


def test_a_number_too_long_for_an_entity_is_only_text():
    assert read_prose(f"&#{'9' * 5000};", "html").text.endswith("99;")


def test_limits_and_mistakes_are_explained(detectors):
    with pytest.raises(BiaslyError, match="limit of 250,000"):
        detectors["markdown"].check("a" * (MAX_MARKDOWN + 1))
    with pytest.raises(BiaslyError, match="none, html, markdown"):
        Detector(markup="xml")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("&gt; Quoted\n\nReply &amp; more", "Reply & more"),
        ("One\n\n&amp;#x200B;\n\nTwo", "One Two"),
        ("&gt;!Hidden!&lt; words", "Hidden!< words"),
        (">!Hidden!< words", "Hidden!< words"),
    ],
)
def test_markdown_as_reddit_stores_it(source, words):
    assert read_prose(source, "markdown").text.split() == words.split()
