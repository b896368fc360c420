"""Example texts, and functions that read what the extension has done to a page."""

import json
import time

SEXIST = "Women are too emotional to lead."
RACIST = "Immigrants are lazy and do not belong in this country."
HIDDEN = '[data-biasly="hidden"]'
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


def eventually(read, expected):
    deadline = time.monotonic() + 30
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, f"After 30 s it is still {found!r}"


def hidden(page, within="html"):
    return " ".join("".join(page.locator(f"{within} {HIDDEN}").all_text_contents()).split())


def accessible_text(page):
    """Return all the text that Chromium offers to a screen reader."""
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    nodes = {node["nodeId"]: node for node in tree}

    def text_of(node):
        name = "" if node["ignored"] else node.get("name", {}).get("value", "")
        # ARIA makes an image's children presentational, though this inner tree still lists them.
        children = [] if node["role"]["value"] == "image" else node.get("childIds", [])
        return " ".join([name, *(text_of(nodes[child]) for child in children if child in nodes)])

    return text_of(tree[0])


def underlined(page):
    return page.evaluate("""() => [
        ...[...(CSS.highlights.get("biasly-writing") ?? [])].map(String),
        ...[...document.querySelectorAll("biasly-widget")]
            .flatMap(widget => [...widget.shadowRoot.querySelectorAll("mark")])
            .map(mark => mark.textContent),
    ]""")


def add_paragraph(page, text):
    script = """textContent => document.body.append(
        Object.assign(document.createElement("p"), {textContent, id: "added"})
    )"""
    page.evaluate(script, text)


def update_config(model, **fields):
    """Replace fields in a model folder's config.json. None removes a field."""
    config = json.loads((model / "config.json").read_text()) | fields
    kept = {name: value for name, value in config.items() if value is not None}
    (model / "config.json").write_text(json.dumps(kept))
