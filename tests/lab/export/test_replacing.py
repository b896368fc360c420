import json
import tempfile
from pathlib import Path

import pytest

from biasly import BiaslyError, Detector
from biasly.lab.export import pipeline
from biasly.lab.export.pipeline import export
from biasly.lab.train.loop import train
from tests.lab.architectures import SVM


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_a_folder_is_replaced_whole_and_keeps_the_users_files(toy, console, tmp_path, monkeypatch):
    experiment = toy(SVM, split={"folds": 5})
    metrics = train(experiment, console).metrics()
    folder, shared = tmp_path / "models" / "mine", tmp_path / "shared"
    shared.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(shared))
    (folder / "notes").mkdir(parents=True)
    (folder / "model.onnx").write_text("The earlier model")
    (folder / "notes" / "config.json").write_text("Mine")
    (folder / "notes" / "config.json").chmod(0o400)
    before = contents(folder)

    def stop(*_, **__):
        assert not list(shared.rglob("tokenizer.json"))  # it holds the words of the user's rows
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pipeline.shutil, "copytree", stop)
        with pytest.raises(KeyboardInterrupt):
            export(experiment, folder, console)
    assert contents(folder) == before

    with (folder / "model.onnx").open("rb") as already_open:
        new_id = export(experiment, folder, console)
        assert already_open.read() == before["model.onnx"]
    assert Detector(model=folder).check("the wasps").model == new_id
    assert contents(folder)["notes/config.json"] == b"Mine"
    assert list(folder.parent.iterdir()) == [folder]
    rates = json.loads((folder / "config.json").read_text())["error_rates"]
    assert rates["hate"]["rows"] == metrics["rows"]["test"] != metrics["rows"]["dev"]


def test_the_shells_own_folder_is_not_swapped_away(toy, console, tmp_path, monkeypatch):
    experiment = toy(SVM)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BiaslyError, match="Name a folder inside it"):
        export(experiment, Path(), console)
