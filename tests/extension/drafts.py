"""Drives a real editor one step at a time, in Chromium or Firefox.

Editors take up input and the selection late, so each step waits until the editor's own value and
caret show it, and the DOM agrees with them.
"""

from tests.extension.helpers import SEXIST, eventually

EDITORS = [
    *("slate", "lexical", "ckeditor", "tinymce", "trix"),
    *("draft-js", "quill", "tiptap", "codemirror"),
]
THANKS = "Thanks for the notes."

_LINES = r"""editor.lines().map(line => line.replaceAll("\xa0", " ")).join("\n")"""
_IS_DRAWN = r"""(() => {
    const {field} = editor, page = field.ownerDocument, selection = page.getSelection();
    if (!page.hasFocus() || page.activeElement !== field) return false;
    if (!selection.isCollapsed || !field.contains(selection.focusNode)) return false;
    const visible = text => text.replace(/[\s\p{Cf}]/gu, "");
    return visible(field.textContent) === visible(editor.lines().join(""));
})()"""
_IS_AT_END = r"""(() => {
    const {focusNode, focusOffset} = editor.field.ownerDocument.getSelection(), rest = new Range();
    rest.selectNodeContents(editor.field);
    rest.setStart(focusNode, focusOffset);
    return editor.isAtEnd() && !/[^\s\p{Cf}]/u.test(String(rest));
})()"""
_CENTRE = """const centre = element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    const frame = element.ownerDocument.defaultView.frameElement;
    const {left = 0, top = 0} = frame?.getBoundingClientRect() ?? {};
    return [left + x + width / 2, top + y + height / 2].map(Math.round);
}"""
_SECTIONS = """[...editor.field.ownerDocument.querySelectorAll("biasly-widget")]
    .flatMap(widget => [...widget.shadowRoot.querySelectorAll("section")])"""


def quoted(page):
    return page.evaluate(f"{_SECTIONS}.map(section => section.querySelector('q').textContent)")


def value(page):
    return page.evaluate(_LINES)


def write(page, lines):
    def wait_for(text):
        eventually(lambda: value(page).rstrip(), text)
        eventually(lambda: page.evaluate(f"{_IS_DRAWN} && {_IS_AT_END}"), True)

    eventually(lambda: page.evaluate("Boolean(window.editor)"), True)
    page.mouse.click(*page.evaluate(f"(() => {{ {_CENTRE}; return centre(editor.field) }})()"))
    wait_for("")
    for count, line in enumerate(lines):
        if count:
            page.keyboard.press("Enter")
            eventually(lambda: page.evaluate("editor.lines().length"), count + 1)
            wait_for("\n".join(lines[:count]))
        page.keyboard.insert_text(line[:-1])
        wait_for("\n".join([*lines[:count], line[:-1]]))
        page.keyboard.press(line[-1])  # some editors begin an undo step only at a real key
        wait_for("\n".join(lines[: count + 1]))


def remove_and_undo(page, copy, click):
    """Write a sentence twice, remove one copy with this kind of click, and bring it back."""
    lines = [SEXIST, f"{THANKS} {SEXIST}"]
    write(page, lines)
    eventually(lambda: quoted(page), [SEXIST] * 2)  # with the last key, which may be checked later
    button = f"""(() => {{
        {_CENTRE};
        const button = {_SECTIONS}[{copy}].querySelector("button");
        button.scrollIntoView({{block: "nearest"}});
        return centre(button);
    }})()"""
    click(*page.evaluate(button))
    eventually(lambda: value(page), [f"\n{lines[1]}", f"{SEXIST}\n{THANKS}"][copy])
    eventually(lambda: (quoted(page), page.evaluate(_IS_DRAWN)), ([SEXIST], True))
    page.keyboard.press("Control+z")
    eventually(lambda: value(page), "\n".join(lines))
