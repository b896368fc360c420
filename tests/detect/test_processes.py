"""A Detector in other processes: pickled, forked, and under a container's quota."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

from biasly import Detector, ModelError
from biasly.detect import cpu
from biasly.detect.folder import BUNDLED, CONFIG
from tests.detect.write_toy_model import TOY_MODEL

SEXIST = "Women are too emotional to lead."

FORKING = f"""
import gc, multiprocessing, os, sys
from biasly import Detector

def load_another():
    global detector
    detector = Detector()
    gc.collect()

def flags(text):
    return [detector.check(text).flagged, *(v.flagged for v in detector.check_many([text, "Hi"]))]

detector = Detector()
flags("Hi")
for initializer in (None, load_another):
    with multiprocessing.get_context("fork").Pool(1, initializer) as pool:
        print(pool.apply(flags, [{SEXIST!r}]), flush=True)
if not os.fork():
    sys.exit()  # unlike a pool's worker, this child frees all that it inherited
print(os.wait()[1])
"""


def test_a_forked_child_may_use_replace_or_free_an_inherited_detector():
    result = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, timeout=120)
    assert result.stdout.decode().splitlines() == ["[True, True, False]"] * 2 + ["0"]


def test_a_pickled_detector_keeps_its_settings_and_leaves_its_weights():
    original = Detector(
        thresholds={"hate": 0.95},
        always_flag=iter(["blue heron"]),
        never_count=["inn"],
        markup="html",
        short_cut=False,
        threads=1,
    )
    pickled = pickle.dumps(original)
    copy = pickle.loads(pickled)
    assert len(pickled) < 1000
    assert str(BUNDLED).encode() not in pickled  # another machine has it elsewhere
    assert repr(copy) == repr(original)
    for text in (SEXIST, "A blue <b>heron</b>.", "The inn is open."):
        assert copy.check(text) == original.check(text)


def test_a_pickled_detector_finds_its_folder_from_another_directory(tmp_path, monkeypatch):
    (tmp_path / "mine").symlink_to(BUNDLED)
    monkeypatch.chdir(tmp_path)
    pickled = pickle.dumps(Detector(model="mine"))
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickled).check(SEXIST).flagged


def test_a_model_replaced_while_in_use_is_not_mixed_with_the_old(tmp_path, monkeypatch):
    monkeypatch.setattr("biasly.detect.detector.usable_threads", lambda _: 2)
    folder = shutil.copytree(TOY_MODEL, tmp_path / "model")
    detector = Detector(model=folder)
    (folder / CONFIG).write_text((folder / CONFIG).read_text().replace(detector.model, "newer"))
    with pytest.raises(ModelError, match="replaced while in use"):
        list(detector.check_many([SEXIST] * 9))


@pytest.mark.parametrize(
    ("own", "files", "threads"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "250000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("0::/pod/app", {}, 64),
        ("4:cpu:/docker/a", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_a_containers_quota_limits_the_threads(own, files, threads, tmp_path, monkeypatch):
    for name, content in {"own": f"5:memory:/\n{own}", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(cpu, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(cpu, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (cpu.usable_threads(None), cpu.usable_threads(2)) == (threads, min(threads, 2))
