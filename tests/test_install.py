"""Biasly as a user gets it: installed outside the checkout, with none of the lab's libraries."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that what .gitignore hides is absent."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "src", folder / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_scans_with_its_own_model(
    source, repository, environment, detector, tmp_path
):
    # Unlocked, as a user installs it, so that a new release that breaks us is noticed.
    arguments = [f"git+{repository.as_uri()}"]
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        arguments = ["--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl")]
    pip = [sys.executable, "-m", "pip", "--python", environment / "python"]
    run(*pip, "install", "--no-compile", *arguments)

    table = ROOT / "examples" / "comments.csv"
    for name in ("a.xlsx", "b.parquet", "c.tsv", "d.json"):
        run(environment / "biasly", "scan", table, "-o", name, cwd=tmp_path)
        table = tmp_path / name
    rows = json.loads(table.read_text())
    flags = {row["id"]: row["biasly"]["flagged"] for row in rows}
    assert (len(flags), flags["0001"], flags["0002"]) == (8, False, True)
    assert rows[0]["biasly"]["model"] == detector.model
    assert "torch" not in run(*pip, "list")

    for extra, command in {
        "corpus": ["corpus", "import", table],
        "lab": ["lab", "train", "a.toml"],
        "report": ["report", table, "-o", tmp_path / "report.html"],
        "server": ["serve", "--port", "0"],
    }.items():
        refused = subprocess.run([environment / "biasly", *command], capture_output=True, text=True)
        assert f"needs the {extra} extra" in refused.stderr


@pytest.mark.parametrize(
    "platforms",
    [
        ["win_amd64"],
        ["macosx_13_0_x86_64"],
        ["macosx_13_0_arm64"],
        [f"manylinux_2_{minor}_aarch64" for minor in range(17, 29)] + ["manylinux2014_aarch64"],
    ],
    ids=lambda platforms: platforms[-1],
)
def test_the_base_install_has_wheels_for(platforms, tmp_path):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    options = ["--only-binary", ":all:", "--constraint", ROOT / "constraints.txt"]
    options += [f"--platform={platform}" for platform in platforms]
    run(sys.executable, "-m", "pip", "download", "--dest", tmp_path, *options, *needed)
    assert list(tmp_path.glob("onnxruntime-*.whl"))
