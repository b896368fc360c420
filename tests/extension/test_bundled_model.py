"""The extension as it is built. The other browser tests use the toy model."""

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import launch
from biasly.detect.labels import LABELS
from tests.extension.helpers import REAL_CALM, REAL_FLAGGED, eventually, hidden, underlined


@pytest.fixture(scope="module")
def installed(playwright, tmp_path_factory):
    with launch(playwright, tmp_path_factory.mktemp("profile")) as extension:
        yield extension


def test_hate_and_threats_are_hidden_in_any_language_by_default(extension, page_with, detector):
    page = page_with("".join(f"<p>{text}</p>" for text in (*REAL_CALM, *REAL_FLAGGED)))
    eventually(lambda: hidden(page), "".join(REAL_FLAGGED))
    expect(page.get_by_text("threatening").first).to_be_visible()
    options = extension.options()
    expect(options.locator("#outcome")).to_contain_text(f"device, with the model {detector.model}")
    expect(options.locator("#labels input")).to_have_count(len(LABELS))


def test_a_draft_is_underlined_and_explained(page_with):
    page = page_with("<textarea cols=60></textarea>")
    page.fill("textarea", f"{REAL_CALM[0]} {REAL_FLAGGED[0]}")
    eventually(lambda: underlined(page), [REAL_FLAGGED[0]])
    expect(page.get_by_role("status")).to_contain_text("sexist")
    expect(page.locator("q b").first).to_be_visible()
