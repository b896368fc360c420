"""What the tests look for in a page."""

import time

SEXIST = "Women are too emotional to lead."
RACIST = "Immigrants are lazy and do not belong in this country."
HIDDEN = '[data-biasly="hidden"]'


def eventually(read, expected):
    deadline = time.monotonic() + 30
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, f"After 30 s it is still {found!r}"


def hidden(page, within="html"):
    return " ".join("".join(page.locator(f"{within} {HIDDEN}").all_text_contents()).split())


def spoken(page):
    """All that Chromium offers to a screen reader."""
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    nodes = {node["nodeId"]: node for node in tree}

    def words(node):
        own = "" if node["ignored"] else node.get("name", {}).get("value", "")
        # ARIA makes an image's children presentational, though this inner tree still lists them.
        children = [] if node["role"]["value"] == "image" else node.get("childIds", [])
        return " ".join([own, *(words(nodes[child]) for child in children if child in nodes)])

    return words(tree[0])


def underlined(page):
    return page.evaluate("""() => [
        ...[...(CSS.highlights.get("biasly-writing") ?? [])].map(String),
        ...[...document.querySelectorAll("biasly-widget")]
            .flatMap(widget => [...widget.shadowRoot.querySelectorAll("mark")])
            .map(mark => mark.textContent),
    ]""")
