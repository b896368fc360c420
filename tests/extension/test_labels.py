"""The extension follows the labels of the model in use, on the device or behind a server."""

import hashlib
import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import BUILT, launch
from biasly.detect.labels import LABELS
from tests.extension.helpers import (
    RACIST,
    SEXIST,
    SWEARING,
    add_paragraph,
    eventually,
    hidden,
    update_config,
    with_toy_model,
)

# Each new name is as long as the old, so it can replace it in the graph's bytes.
RENAMED = {"sexism": "ageism", "profanity": "bad_words"}
DECLARED = {
    "ageism": {"meaning": "Hate aimed at <age>.", "parent": "hate"},
    "bad_words": {"meaning": "Impolite."},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The extension with a model that has two labels of its own, and no optional fields."""
    built = with_toy_model(BUILT, tmp_path_factory.mktemp("labels") / "built")
    model = built / "model"
    for path in (model / "model.onnx", model / "config.json"):
        for old, new in RENAMED.items():
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    checksums = json.loads((model / "config.json").read_text())["sha256"]
    checksums["model.onnx"] = hashlib.sha256((model / "model.onnx").read_bytes()).hexdigest()
    update_config(model, labels=DECLARED, sha256=checksums, rereading=None, exit_thresholds=None)
    return built


@pytest.fixture(params=["device", "server"])
def extension(request, playwright, running, built, toy_built, tmp_path):
    on_device = request.param == "device"
    with launch(playwright, tmp_path, built=built if on_device else toy_built) as extension:
        if on_device:
            yield extension
        else:
            with running("--model", built / "model") as server:
                extension.configure(engine="server", address=server.url)
                yield extension


def test_a_models_own_labels_are_hidden_named_and_offered(extension, site):
    extension.configure(labels=["hate"])  # chosen before this model was installed
    page = extension.open(f"{site}/thread.html")
    add_paragraph(page, SWEARING)
    eventually(lambda: hidden(page), SEXIST)
    expect(page.get_by_title("Hate aimed at <age>.")).to_have_text("Hidden: may be ageism")
    for name in ("Show", "This was wrong"):
        page.get_by_role("button", name=name).click()
    choices = page.locator("#middle").get_by_role("button")
    expect(choices).to_contain_text(["harmless", "racist", "hateful", "bad words", "Cancel"])
    expect(choices.filter(has_text=re.compile("sexist|profane|ageism"))).to_have_count(0)
    page.fill("textarea", SEXIST)
    expect(page.get_by_role("status")).to_contain_text("This may read as ageism.")

    options = extension.options()
    expect(options.locator("#labels label")).to_contain_text(
        ["Racism", "Other hate", "Ageism Hate aimed at <age>.", "Bad words Impolite."]
    )
    expect(options.locator("#labels label")).to_have_count(len(LABELS))
    expect(options.get_by_label("Ageism")).to_be_checked()
    options.get_by_label("Ageism").uncheck()
    page = extension.open(f"{site}/blank.html")
    for text in (SEXIST, RACIST, SWEARING):
        add_paragraph(page, text)
    options.get_by_label("Racism").check()
    eventually(lambda: hidden(page), RACIST)
    options.get_by_label("Bad words").check()
    eventually(lambda: hidden(page), RACIST + SWEARING)
