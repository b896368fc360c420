import json
import subprocess

import pytest
from marionette_driver import By

from benchmarks.chromium import SOURCE
from tests.extension import drafts
from tests.extension.firefox import BUILT, find_firefox, launch
from tests.extension.helpers import (
    RACIST,
    REAL_CALM,
    REAL_FLAGGED,
    SEXIST,
    add_paragraph,
    click_on_text,
    eventually,
    hidden,
    underlined,
    with_toy_model,
)

BADGE = """
    const {global} = ChromeUtils.importESModule(
        "resource://gre/modules/ExtensionParent.sys.mjs"
    ).ExtensionParent.apiManager;
    return global.browserActionFor(policy.extension).action
        .getProperty(gBrowser.selectedTab, "badgeText");
"""
ACCESSIBLE_TEXT = """
    const service = Cc["@mozilla.org/accessibilityService;1"]
        .getService(Ci.nsIAccessibilityService);
    window.keepAccessibility = service;
    const names = node => [node.name, ...Array.from(
        {length: node.childCount},
        (_, index) => names(node.getChildAt(index)),
    )].join(" ");
    const tab = service.getAccessibleFor(gBrowser.selectedBrowser);
    return tab ? names(tab) : "";
"""


@pytest.fixture(scope="module")
def built(require, tmp_path_factory):
    require(BUILT.exists(), "Run: make extension")
    built = with_toy_model(BUILT, tmp_path_factory.mktemp("toy") / "built")
    (built / "model" / "tokenizer.json").rename(built / "model" / "tokenizer.data")
    return built


@pytest.fixture(scope="module")
def firefox(require, tmp_path_factory, built):
    require(find_firefox(), "Install Firefox 153 or later, or set FIREFOX.")
    with launch(tmp_path_factory.mktemp("firefox"), built) as firefox:
        yield firefox


def test_mozillas_linter_finds_no_error_and_warns_only_of_the_runtimes_import():
    linter = ["node_modules/.bin/addons-linter", "--output=json", BUILT]
    report = json.loads(subprocess.run(linter, cwd=SOURCE, capture_output=True, check=False).stdout)
    assert report["errors"] == []
    assert [warning["code"] for warning in report["warnings"]] == ["UNSAFE_VAR_ASSIGNMENT"]


def test_a_thread_is_hidden_counted_and_shown(firefox, site):
    firefox.goto(f"{site}/thread.html")
    markup = firefox.evaluate("document.body.outerHTML")
    eventually(lambda: hidden(firefox), SEXIST + RACIST)
    eventually(lambda: firefox.in_browser(BADGE), "2")
    assert firefox.evaluate("document.body.outerHTML") == markup
    assert firefox.evaluate("document.adoptedStyleSheets.length") == 1
    click_on_text(firefox, "a")
    eventually(lambda: hidden(firefox), SEXIST)


def test_a_textarea_loses_the_sentence_and_can_undo(firefox, site):
    firefox.goto(f"{site}/thread.html")
    field = firefox.marionette.find_element(By.TAG_NAME, "textarea")
    field.send_keys(f"{drafts.THANKS} {SEXIST}")
    eventually(lambda: underlined(firefox), [SEXIST])
    for keys in ("Alt+Shift+b", "Enter"):
        firefox.keyboard.press(keys)
    eventually(lambda: field.get_property("value"), drafts.THANKS)
    firefox.keyboard.press("Control+z")
    eventually(lambda: field.get_property("value"), f"{drafts.THANKS} {SEXIST}")


# Slate acts on the beforeinput event. TinyMCE, in a frame, leaves the deletion to the browser.
@pytest.mark.parametrize("editor", ["slate", "tinymce"])
def test_a_real_editor_loses_the_chosen_sentence_alone_and_can_undo(firefox, site, editor):
    firefox.goto(f"{site}/editor.html?{editor}")
    drafts.remove_and_undo(firefox, 1, firefox.mouse.click)


def test_screen_readers_get_all_but_the_passage(firefox, site):
    firefox.goto(f"{site}/thread.html")
    eventually(lambda: hidden(firefox), SEXIST + RACIST)

    def heard():
        text = firefox.in_browser(ACCESSIBLE_TEXT)
        return [words for words in ("is in May", "moths", "wasps") if words in text]

    eventually(heard, ["is in May"])


def test_a_server_needs_consent_and_is_left_when_that_is_withdrawn(firefox, toy_server):
    def find(selector):
        return firefox.marionette.find_element(By.CSS_SELECTOR, selector)

    options = firefox.in_browser("return policy.getURL('options.html')")
    firefox.goto(options)
    eventually(lambda: "Working on this device" in find("#outcome").text, True)
    find("[value=server]").click()
    find("#address").send_keys(toy_server.url)
    find("#key").send_keys("first-key")
    find("#server button").click()
    prompt = "PopupNotifications.getNotification('addon-webext-permissions')"
    eventually(lambda: firefox.in_browser(f"return Boolean({prompt})"), True)
    firefox.in_browser(
        f"const prompt = {prompt}; prompt.mainAction.callback({{}}); prompt.remove()"
    )
    eventually(lambda: f"Working on {toy_server.url}" in find("#outcome").text, True)

    firefox.evaluate("browser.permissions.remove({data_collection: ['websiteContent']})")
    eventually(
        lambda: firefox.evaluate("browser.storage.local.get('engine')"), {"engine": "device"}
    )


def test_the_bundled_model_runs(firefox, site, built, request):
    firefox.install(BUILT)
    request.addfinalizer(lambda: firefox.install(built))
    firefox.goto(f"{site}/blank.html")
    for text in (*REAL_CALM, *REAL_FLAGGED):
        add_paragraph(firefox, text)
    eventually(lambda: hidden(firefox), "".join(REAL_FLAGGED))
