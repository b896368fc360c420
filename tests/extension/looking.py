"""What the tests look for in a page."""

import time

SEXIST = "Women are too emotional to lead."
RACIST = "Immigrants are lazy and do not belong in this country."
HIDDEN = '[data-biasly="hidden"]'


def eventually(read, expected):
    deadline = time.monotonic() + 30
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected


def hidden(page, within="html"):
    return " ".join("".join(page.locator(f"{within} {HIDDEN}").all_text_contents()).split())


def spoken(page):
    """All that Chromium offers to a screen reader."""
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    return " ".join(node["name"]["value"] for node in nodes if not node["ignored"])


def underlined(page):
    return page.evaluate("""() => [
        ...[...(CSS.highlights.get("biasly-writing") ?? [])].map(String),
        ...[...document.querySelectorAll("biasly-widget")]
            .flatMap(widget => [...widget.shadowRoot.querySelectorAll("mark")])
            .map(mark => mark.textContent),
    ]""")
