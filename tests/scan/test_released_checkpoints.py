import json
import shutil
from pathlib import Path

import pytest

from biasly.scan.fields import OutputFields

STORED = Path(__file__).parent / "stored"
MODEL = ["--model", Path(__file__).parents[1] / "detect" / "stored" / "model-1"]
DATABASE = Path("out.jsonl.checkpoint/verdicts.sqlite")
UNCHANGED_CHILDREN = ["--threshold", "racism=0.5", "--threshold", "sexism=0.5"]

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")


@pytest.fixture
def resume(biasly):
    def resume(name, *flags):
        shutil.copy(STORED / "a.csv", ".")
        if not DATABASE.exists():
            DATABASE.parent.mkdir()
            shutil.copy(STORED / f"{name}.sqlite", DATABASE)
        return biasly("scan", "a.csv", "-o", "out.jsonl", "--resume", *MODEL, *flags)

    return resume


def verdicts(lines):
    return [json.loads(line)["biasly"] for line in lines.splitlines()]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("default", []),
        ("no-short-cut", ["--no-short-cut"]),
        ("hate-0.9", ["--threshold", "hate=0.9", *UNCHANGED_CHILDREN]),
    ],
)
def test_it_resumes_to_what_a_new_scan_gives(name, flags, resume, biasly):
    assert "Resumed after row 5." in resume(name, *flags).stderr
    fresh = verdicts(biasly("scan", "a.csv", "--output-format", "jsonl", *MODEL, *flags).stdout)
    resumed = verdicts(Path("out.jsonl").read_text())
    for ours, expected in zip(resumed, fresh, strict=True):
        assert ours["scores"] == pytest.approx(expected["scores"], abs=0.03)
        assert (ours["labels"], ours["notes"]) == (expected["labels"], expected["notes"])
        assert ours["language"] == expected["language"]
        assert len(ours["spans"]) == len(expected["spans"])
    (span,) = resumed[2]["spans"]  # the stored verdict has lower scores than this span
    assert resumed[2]["scores"]["sexism"] == span["scores"]["sexism"]
    assert span["words"]


@pytest.mark.parametrize(
    ("name", "flags", "reason"),
    [
        ("default", ["--no-short-cut"], "(--no-short-cut)"),
        ("no-short-cut", [], "(--no-short-cut)"),
        ("hate-0.9", ["--threshold", "hate=0.9"], " ".join(UNCHANGED_CHILDREN)),
        ("default", ["--flag-on", "toxicity"], "(--flag-on)"),
        ("overwritten", [], "not those of their rows"),
    ],
)
def test_it_is_refused_and_kept_if_its_verdicts_would_be_wrong(name, flags, reason, resume):
    result = resume(name, *flags)
    assert (result.exit_code, Path("out.jsonl").exists()) == (2, False)
    assert reason in result.stderr
    assert DATABASE.read_bytes() == (STORED / f"{name}.sqlite").read_bytes()


def test_with_another_model_it_is_refused_until_its_own_is_given(resume, biasly):
    resume("default", "--no-short-cut")  # this puts it in place
    result = biasly("scan", "a.csv", "-o", "out.jsonl", "--resume")
    assert result.exit_code == 2
    for part in ("from stored-886fc432 to", "folder as --model", "--restart"):
        assert part in result.stderr
    assert "Resumed after row 5." in resume("default").stderr


def test_one_made_with_an_earlier_bundled_model_is_kept_until_it_is_restarted(biasly, detector):
    shutil.copy(STORED / "a.csv", ".")
    DATABASE.parent.mkdir()
    shutil.copy(STORED / "bundled.sqlite", DATABASE)
    scan = "scan", "a.csv", "-o", "out.jsonl"
    assert "has saved 5 verdicts" in biasly(*scan).stderr
    refused = biasly(*scan, "--resume")
    assert (refused.exit_code, Path("out.jsonl").exists()) == (2, False)
    for part in (f"from default-191146b8 to {detector.model}", "models/default", "--restart"):
        assert part in refused.stderr
    assert DATABASE.read_bytes() == (STORED / "bundled.sqlite").read_bytes()
    biasly(*scan, "--restart")
    assert {one["model"] for one in verdicts(Path("out.jsonl").read_text())} == {detector.model}


def test_it_can_be_interrupted_again_after_its_upgrade(resume, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(OutputFields, "add", interrupt)
        assert resume("default").exit_code == 130
    assert "Resumed after row 5." in resume("default").stderr
