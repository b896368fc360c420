"""What the server offers follows the labels of its model."""

import json
import shutil

import pytest

from biasly.detect.folder import BUNDLED, CONFIG


@pytest.fixture(scope="module")
def sexism_only(running, tmp_path_factory):
    folder = shutil.copytree(BUNDLED, tmp_path_factory.mktemp("model") / "model")
    config = json.loads((folder / CONFIG).read_text()) | {"heads": ["sexism"]}
    (folder / CONFIG).write_text(json.dumps(config))
    with running("--model", folder) as server:
        yield server


def test_the_server_warns_of_the_calls_that_its_model_will_fail(sexism_only, server):
    assert "calls for TOXICITY will fail" in sexism_only.log()
    assert "/v1/moderations will fail" in sexism_only.log()
    assert "will fail" not in server.log()
    assert sexism_only.post("/v1/moderations", json={"input": "Hello"}).status_code == 400
