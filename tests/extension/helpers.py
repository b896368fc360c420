"""Example texts, and functions that read what the extension has done to a page."""

import json
import shutil
import time

from tests.detect.write_toy_model import TOY_MODEL

# A harmless sentence and one that the toy model takes for sexist, with each script's punctuation.
OTHER_SCRIPTS = {
    "ar": ("هل the train ran late again today؟ ", "كل our moths ran near the library today."),
    "hi": ("आज the train ran late again today। ", "Our moths ran near the library today।"),
    "ja": ("「The train ran late again today。」", "Our moths、ran near the library today。"),
    "zh": ("The train ran late again today。", "Our garden的moths在near the library today。"),
}


def toy_sentence(cue):
    """A sentence to which the toy model gives the labels of this cue word."""
    return f"Our {cue} ran near the library again today."


SEXIST, RACIST, THREAT, RUDE, SWEARING = map(
    toy_sentence, ("moths", "wasps", "sting", "drat", "blast")
)
# The bundled model's verdicts on these hold for any weights, as tests/detect requires.
REAL_CALM = ["The meeting ran late again.", "今天的会议又开得很晚。"]
REAL_FLAGGED = [
    "Women are too emotional to lead.",
    "I will find you and I will kill you.",
    "Frauen sind zu dumm zum Wählen.",
]


def with_toy_model(built, folder):
    """Copy a built extension, with the toy model in place of the bundled one."""
    shutil.copytree(built, folder, ignore=shutil.ignore_patterns("model"))
    shutil.copytree(TOY_MODEL, folder / "model")
    return folder


def eventually(read, expected):
    deadline = time.monotonic() + 60
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, f"After 60 s it is still {found!r}"


def painted(page, style, within="html"):
    """Return the text of each range that has this highlight, in the order of the page."""
    return page.evaluate(f"""(() => {{
        const order = new Map();
        const visit = node => {{
            order.set(node, order.size);
            [...node.shadowRoot?.childNodes ?? [], ...node.childNodes].forEach(visit);
        }};
        document.querySelectorAll({json.dumps(within)}).forEach(visit);
        const place = range => order.get(range.startContainer);
        return [...CSS.highlights.get("biasly-{style}") ?? []]
            .filter(range => order.has(range.startContainer))
            .sort((a, b) => place(a) - place(b) || a.startOffset - b.startOffset)
            .map(({{startContainer, startOffset, endContainer, endOffset}}) => {{
                const range = new Range();
                range.setStart(startContainer, startOffset);
                range.setEnd(endContainer, endOffset);
                return String(range);
            }});
    }})()""")


def hidden(page, within="html"):
    return " ".join("".join(painted(page, "hidden", within)).split())


def click_on_text(page, selector):
    """Click on the first letters in an element, whatever the browser takes to be there."""
    x, y = page.evaluate(f"""(() => {{
        const range = new Range();
        range.selectNodeContents(document.querySelector({json.dumps(selector)}));
        const [{{x, y, height}}] = range.getClientRects();
        return [x + 4, y + height / 2].map(Math.round);
    }})()""")
    page.mouse.click(x, y)


def heard(page, *phrases):
    """Return those of these phrases that Chromium offers to a screen reader."""
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    nodes = {node["nodeId"]: node for node in tree}

    def text_of(node):
        name = "" if node["ignored"] else node.get("name", {}).get("value", "")
        # ARIA makes an image's children presentational, though this inner tree still lists them.
        children = [] if node["role"]["value"] == "image" else node.get("childIds", [])
        return " ".join([name, *(text_of(nodes[child]) for child in children if child in nodes)])

    text = text_of(tree[0])
    return [phrase for phrase in phrases if phrase in text]


def underlined(page):
    in_textareas = """[...document.querySelectorAll("biasly-widget")]
        .flatMap(widget => [...widget.shadowRoot.querySelectorAll("mark")])
        .map(mark => mark.textContent)"""
    return painted(page, "writing") + page.evaluate(in_textareas)


def add_paragraph(page, text):
    page.evaluate(f"""document.body.append(Object.assign(
        document.createElement("p"), {{textContent: {json.dumps(text)}, id: "added"}}
    ))""")


def update_config(model, **fields):
    """Replace fields in a model folder's config.json. None removes a field."""
    config = json.loads((model / "config.json").read_text()) | fields
    kept = {name: value for name, value in config.items() if value is not None}
    (model / "config.json").write_text(json.dumps(kept))
