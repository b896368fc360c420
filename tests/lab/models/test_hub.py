"""Fetching an encoder, from a local stand-in for the hub and for a proxy."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from biasly import BiaslyError
from biasly.lab.config.models import PretrainedConfig
from biasly.lab.models.encoders.pretrained import PretrainedEncoder


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.requests.append(self.headers)
        self.send_error(403)

    do_HEAD = do_GET = do_CONNECT


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.requests, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_refusing_proxy_gives_a_message(server, monkeypatch, tmp_path):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("https_proxy", f"http://{server.address}")
    template = f"https://{server.address}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", f"https://{server.address}")
    huggingface_hub.close_session()  # its client reads the proxy settings once
    try:
        with pytest.raises(BiaslyError, match=r"(?s)could not be loaded.*any proxy"):
            PretrainedEncoder.build_tokenizer(PretrainedConfig(name="owner/encoder"), [])
    finally:
        huggingface_hub.close_session()
    assert server.requests


def test_the_hub_is_told_nothing_about_this_machine(server, tmp_path):
    code = "import biasly.lab, huggingface_hub as hub; hub.hf_hub_download('owner/encoder', 'a')"
    environment = {
        **{"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
        **{"HF_ENDPOINT": f"http://{server.address}", "no_proxy": "127.0.0.1"},
    }
    subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    (request,) = server.requests
    assert "torch" not in request["User-Agent"]
