import hashlib
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from biasly import BiaslyError
from biasly.cli import main
from biasly.lab.data.corpora import LOADERS, PROJECT_CORPORA, load_corpus
from biasly.lab.data.corpora.download import download
from biasly.lab.data.corpora.manifest import PinnedFile, pinned_files

CONTENT = b"text\nHello\n"


@pytest.fixture
def server(tmp_path_factory):
    served = tmp_path_factory.mktemp("served")
    (served / "good.csv").write_bytes(CONTENT)
    (served / "changed.csv").write_bytes(CONTENT.upper())
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def fetch(*names):
        digest, host = hashlib.sha256(CONTENT).hexdigest(), f"127.0.0.1:{server.server_port}"
        files = [PinnedFile(f"a/{n}", len(CONTENT), digest, f"http://{host}/{n}") for n in names]
        return download(files, tmp_path, lambda size: None)

    return fetch


def test_only_a_missing_or_wrong_file_is_fetched(fetch, tmp_path):
    assert (fetch("good.csv"), fetch("good.csv")) == (1, 0)
    (tmp_path / "a/good.csv").write_bytes(b"damaged")
    assert fetch("good.csv") == 1
    assert (tmp_path / "a/good.csv").read_bytes() == CONTENT


def test_bad_files_are_named_and_leave_nothing_while_good_ones_are_kept(fetch, tmp_path):
    with pytest.raises(BiaslyError, match=r"(?s)changed\.csv: .*SHA256.*gone\.csv: .*404"):
        fetch("changed.csv", "gone.csv", "good.csv")
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["good.csv"]


def test_an_unreachable_host_is_one_message(fetch, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(BiaslyError, match=r"Could not reach 127\.0\.0\.1"):
        fetch("good.csv")


def test_a_refusing_proxy_is_one_message(server, tmp_path, monkeypatch):
    address = f"127.0.0.1:{server.server_port}"  # it refuses CONNECT
    monkeypatch.setenv("https_proxy", f"http://{address}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BiaslyError, match=r"(?s)Could not reach .*501.*any proxy"):
        download([PinnedFile("a/b", 1, "0" * 64, f"https://{address}/b")], tmp_path, print)


def test_every_corpus_is_pinned_to_a_commit():
    files = pinned_files()
    assert {file.corpus for file in files} == {*LOADERS, "vectors"} - PROJECT_CORPORA
    assert all(re.fullmatch(r"https://\S+/[0-9a-f]{40}/\S+", file.url) for file in files)


def test_a_missing_corpus_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("BIASLY_CORPORA", str(tmp_path))
    with pytest.raises(BiaslyError, match="biasly lab download"):
        load_corpus("edos")


def test_a_wrong_name_lists_the_right_ones():
    assert "edos" in CliRunner().invoke(main, ["lab", "download", "eods"]).stderr
