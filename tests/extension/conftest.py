import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import BUILT, SOURCE, launch, serve
from tests.detect.write_toy_model import TOY_MODEL
from tests.extension.helpers import with_toy_model

collect_ignore = ["test_firefox.py"] if sys.platform == "darwin" else []  # see pyproject.toml


@pytest.fixture(scope="session", autouse=True)
def _built(require):
    require((BUILT / "manifest.json").exists(), "Install Node.js 20, and run: make extension")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("pages"), tmp_path_factory.mktemp("a") / "b")
    options = ["--bundle", "--splitting", "--format=esm", "--log-level=error"]
    options += ["--define:global=window", '--define:process.env.NODE_ENV="production"']
    subprocess.run(
        [
            "node_modules/.bin/esbuild",
            *folder.glob("scripts/*"),
            *options,
            f"--outdir={folder}/bundles",
        ],
        cwd=SOURCE,
        env=os.environ | {"NODE_PATH": str(SOURCE / "node_modules")},
        check=True,
    )
    with serve(folder) as url:
        yield url


@pytest.fixture(scope="session")
def toy_built(tmp_path_factory):
    return with_toy_model(BUILT, tmp_path_factory.mktemp("toy") / "built")


@pytest.fixture(scope="session")
def toy_server(running):
    with running("--model", TOY_MODEL, BIASLY_API_KEY="first-key") as server:
        yield server


@pytest.fixture(scope="module")
def installed(playwright, tmp_path_factory, toy_built):
    with launch(playwright, tmp_path_factory.mktemp("profile"), built=toy_built) as extension:
        yield extension


@pytest.fixture
def extension(installed):
    """The extension with the toy model, default settings and no corrections. No page may throw."""
    errors = []

    def record(error):
        errors.append(error.error.stack)

    installed.context.on("weberror", record)
    installed.context.set_default_timeout(60_000)  # a first verdict waits for the engine to start
    expect.set_options(timeout=60_000)
    yield installed
    installed.context.remove_listener("weberror", record)
    for page in installed.context.pages:
        if page is not installed.control_page:
            page.close()
    installed.control_page.evaluate("""async () => {
        await chrome.storage.local.clear();
        if (!(await indexedDB.databases()).length) return;
        const opening = indexedDB.open("biasly");
        await new Promise(resolve => opening.onsuccess = resolve);
        const transaction = opening.result.transaction("corrections", "readwrite");
        transaction.objectStore("corrections").clear();
        await new Promise(resolve => transaction.oncomplete = resolve);
    }""")
    assert not errors


@pytest.fixture
def page_with(extension, site):
    def page_with(markup):
        page = extension.open(f"{site}/blank.html")
        page.locator("main").evaluate("(main, markup) => main.setHTMLUnsafe(markup)", markup)
        return page

    return page_with


@pytest.fixture(params=["device", "server"])
def either_engine(request, extension):
    if request.param == "server":
        address = request.getfixturevalue("toy_server").url
        extension.configure(engine="server", address=address, key="first-key")
    return extension
