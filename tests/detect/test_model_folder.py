import json
import os
import shutil
import subprocess
import sys

import pytest

from biasly import Detector, ModelError
from biasly.detect.folder import CONFIG, GRAPH, TOKENIZER, sha256
from tests.detect.write_toy_model import SEXIST, TOY_MODEL


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TOY_MODEL, tmp_path / "my model é")


def edit_config(folder, **changes):
    config = json.loads((folder / CONFIG).read_text())
    (folder / CONFIG).write_text(json.dumps(config | changes))


def test_a_copy_gives_the_same_verdicts(folder, toy):
    assert Detector(model=str(folder)).check(SEXIST) == toy.check(SEXIST)


def test_what_a_model_does_not_score_is_none(folder):
    edit_config(folder, heads=["sexism"])
    verdict = Detector(model=folder).check(SEXIST)
    assert (verdict.flagged, verdict.labels) == (True, ("sexism", "hate"))
    assert (verdict.scores.racism, verdict.scores.hate, verdict.severity) == (None, None, None)


@pytest.mark.parametrize("name", ["nowhere", GRAPH])
def test_a_missing_model_says_so(name, folder):
    with pytest.raises(ModelError, match="There is no model at"):
        Detector(model=folder / name)


@pytest.mark.parametrize("name", [GRAPH, TOKENIZER])
def test_a_missing_file_is_named(name, folder):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"is damaged: {name}"):
        Detector(model=folder)


@pytest.mark.parametrize("name", [CONFIG, GRAPH, TOKENIZER])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-50], lambda data: data[:900] + b"\xff" + data[901:]],
    ids=["empty", "cut short", "one wrong byte"],
)
def test_a_damaged_file_is_named(name, damage, folder):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=f"is damaged: {name}"):
        Detector(model=folder)


@pytest.mark.parametrize("name", [GRAPH, TOKENIZER])
def test_a_file_that_matches_its_checksum_but_does_not_load_is_named(name, folder):
    (folder / name).write_text("{}")
    edit_config(folder, sha256={file: sha256(folder / file) for file in (GRAPH, TOKENIZER)})
    with pytest.raises(ModelError, match=f"is damaged: {name}"):
        Detector(model=folder)


@pytest.mark.parametrize(
    "changes",
    [{"thresholds": {}}, {"heads": []}, {"window": None}, {"format": "1"}, {"sha256": []}],
)
def test_a_config_that_makes_no_sense_is_damage(changes, folder):
    edit_config(folder, **changes)
    with pytest.raises(ModelError, match=f"is damaged: {CONFIG}"):
        Detector(model=folder)


@pytest.mark.parametrize("changes", [{"format": 3}, {"sentence_rule": "punctuation-3"}])
def test_a_newer_model_asks_for_an_upgrade(changes, folder):
    edit_config(folder, **changes)
    with pytest.raises(ModelError, match="Upgrade Biasly"):
        Detector(model=folder)


def test_another_librarys_model_is_told_apart(tmp_path):
    (tmp_path / CONFIG).write_text('{"model_type": "bert"}')
    with pytest.raises(ModelError, match="not a Biasly model"):
        Detector(model=tmp_path)


@pytest.fixture
def check_with_hub_cache(tmp_path):
    """Run the hub's own client offline, on a cache that holds one model."""
    repository, commit = tmp_path / "models--example--detector", "a" * 40
    shutil.copytree(TOY_MODEL, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)

    def check(name):
        return subprocess.run(
            [sys.executable, "-m", "biasly", "check", SEXIST, "--json", "--model", name],
            env={**os.environ, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"},
            capture_output=True,
            text=True,
        )

    return check


@pytest.mark.parametrize("name", ["hf:example/detector", f"hf:example/detector@{'a' * 40}"])
def test_a_hub_name_is_resolved(name, check_with_hub_cache, toy):
    assert json.loads(check_with_hub_cache(name).stdout) == toy.check(SEXIST).to_dict()


@pytest.mark.parametrize("name", ["hf:example/absent", "hf:", "hf:not a/valid/name"])
def test_a_wrong_hub_name_is_one_message(name, check_with_hub_cache):
    complaint = check_with_hub_cache(name).stderr
    assert complaint.startswith(f'Error: The model "{name}" could not be fetched')
