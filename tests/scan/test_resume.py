import json
import os
import re
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
import simplejson

from biasly import BiaslyError
from biasly.scan import run
from biasly.scan.fields import OutputFields
from biasly.scan.job import Job
from biasly.scan.scorer import Scorer
from biasly.scan.summary import Progress
from biasly.tables import open_table
from biasly.tables.cells import as_text
from tests.detect.write_toy_model import HARMLESS, SEXIST, TOY_MODEL

ROWS = 8000  # a fast machine first saves at 2,000, and must still be at work when it is stopped

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


def write_comments(count):
    texts = ["Meeting {}", "Room {}", "{} the moths ran late"]
    lines = [f"{n},{texts[n % 3].format(n)}\n" for n in range(count)]
    Path("a.csv").write_text("id,text\n" + "".join(lines))


def rows_of(name):
    with open_table(Path(name)) as table:
        return [{key: as_text(cell) for key, cell in row.cells.items()} for row in table.rows()]


def stop_after(rows, output="out.csv"):
    class Interrupting(Progress):
        def scoring(self, summary):
            if summary.rows == rows:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.scan(Job(sources=["a.csv"], output=Path(output)), Scorer(), Interrupting())


def resumed_after(result):
    return int(re.search(r"Resumed after row ([\d,]+)", result.stderr)[1].replace(",", ""))


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory, _toy_by_default):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("uninterrupted"))
        write_comments(ROWS)
        run.scan(Job(sources=["a.csv"], output=Path("out.csv")), Scorer())
        return Path("out.csv").read_bytes()


@pytest.fixture
def scanning(start):
    """A scan in a process of its own, once it has saved some verdicts."""
    write_comments(ROWS)
    process = start(
        *("scan", "a.csv", "-o", "out.csv", "--resume", "--threads", "1", "--model", TOY_MODEL),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # even in the background
    )
    while not has_verdicts(Path("out.csv.checkpoint/verdicts.sqlite")):
        assert process.poll() is None
        time.sleep(0.01)
    return process


def has_verdicts(database):
    """The scan holds the lock, so go by the files. A commit ends by blanking the journal's head."""
    empty_size, journal = 4 * 4096, Path(f"{database}-journal")
    has_grown = database.exists() and database.stat().st_size > empty_size
    return has_grown and not any(journal.read_bytes()[:8])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_scan_resumes_to_the_same_file(stop, scanning, biasly, uninterrupted):
    scanning.send_signal(stop)
    said = scanning.stderr.read().decode()
    if stop != signal.SIGKILL:
        assert re.fullmatch(r"The verdicts of [\d,]+ rows are saved\..*--resume\.\n", said)
        assert scanning.wait() == 128 + stop
    scanning.wait()
    assert not Path("out.csv").exists()
    resumed = biasly("scan", "a.csv", "-o", "out.csv", "--resume", "--threads", 1)
    assert 0 < resumed_after(resumed) < ROWS
    assert Path("out.csv").read_bytes() == uninterrupted
    assert sorted(map(str, Path().iterdir())) == ["a.csv", "out.csv"]


def test_two_scans_cannot_share_an_output(scanning, biasly):
    scanning.send_signal(signal.SIGSTOP)
    assert "Another scan is writing" in biasly("scan", "a.csv", "-o", "out.csv").stderr
    assert Path("out.csv.checkpoint/verdicts.sqlite").exists()


@pytest.mark.parametrize("extension", [".csv", ".jsonl", ".xlsx"])
def test_a_scan_resumes_after_running_out_of_room(extension, start, biasly):
    write_comments(600)
    process = start(
        *("scan", "a.csv", "-o", f"out{extension}", "--model", TOY_MODEL),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    message = r"Error: File too large\.\nWrite to another disk.*\nThe verdicts of .*--resume\.\n"
    assert re.fullmatch(message, process.stderr.read().decode())
    assert process.wait() == 2
    assert resumed_after(biasly("scan", "a.csv", "-o", f"out{extension}", "--resume")) > 0
    assert [row["id"] for row in rows_of(f"out{extension}")] == list(map(str, range(600)))


def test_no_room_for_the_checkpoint_is_one_message(start):
    write_comments(10)
    process = start(
        *("scan", "a.csv", "-o", "out.parquet"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert re.fullmatch(r"Error: .* cannot be written.*\nFree .*\n", process.stderr.read().decode())
    assert (process.wait(), list(Path().iterdir())) == (2, [Path("a.csv")])


@pytest.mark.parametrize("extension", [".csv.gz", ".json", ".parquet", ".xlsx"])
def test_resuming_scores_only_what_is_left(extension, biasly):
    write_comments(30)
    stop_after(12, f"out{extension}")
    scored = []

    class Watched(Scorer):
        def score_each(self, texts):
            return super().score_each(scored.append(text) or text for text in texts)

    run.scan(Job(sources=["a.csv"], output=Path(f"out{extension}"), resume=True), Watched())
    assert scored == [row["text"] for row in rows_of("a.csv")[12:]]
    biasly("scan", "a.csv", "-o", f"whole{extension}")
    assert rows_of(f"out{extension}") == rows_of(f"whole{extension}")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["a.csv", "--model", "other"], "the model changed"),
        (["a.csv", "--threshold", "hate=0.123"], "the thresholds changed"),
        (["a.csv", "--markup", "html"], "(--markup)"),
        (["a.csv", "--flag-on", "toxicity"], "(--flag-on)"),
        (["a.csv", "--text-column", "id"], "(--text-column)"),
        (["edited/a.csv"], "the input changed"),
    ],
)
def test_a_changed_scan_is_refused_and_the_checkpoint_kept(flags, reason, biasly):
    write_comments(30)
    stop_after(12)
    Path("edited").mkdir()
    Path("edited/a.csv").write_text(Path("a.csv").read_text().replace("Room", "Hall"))
    config = shutil.copytree(TOY_MODEL, Path("other")) / "config.json"
    config.write_text(json.dumps({**json.loads(config.read_text()), "id": "other-12345678"}))
    refused = biasly("scan", *flags, "-o", "out.csv", "--resume")
    assert refused.exit_code == 2
    assert reason in refused.stderr
    assert resumed_after(biasly("scan", "a.csv", "-o", "out.csv", "--resume")) == 12


def test_a_checkpoint_is_discarded_only_on_request(biasly):
    write_comments(30)
    stop_after(12)
    refused = biasly("scan", "a.csv", "-o", "out.csv")
    assert (refused.exit_code, Path("out.csv").exists()) == (2, False)
    assert re.search("saved 12 verdicts.*--resume.*--restart", refused.stderr, re.DOTALL)
    assert resumed_after(biasly("scan", "a.csv", "-o", "out.csv", "--resume")) == 12
    stop_after(12)
    write_comments(5)
    assert biasly("scan", "a.csv", "-o", "out.csv", "--restart").exit_code == 0
    assert len(rows_of("out.csv")) == 5


@pytest.mark.parametrize("keeps_its_time", [False, True])
@pytest.mark.parametrize("overwritten_at", [0, 300])
def test_an_input_that_is_overwritten_and_put_back_gets_its_own_verdicts(
    overwritten_at, keeps_its_time, biasly
):
    path = Path("a.txt")
    hateful = f"{SEXIST}\n" * 6000
    path.write_text(hateful)
    before = path.stat()

    class Overwriting(Progress):
        def scoring(self, summary):
            if summary.rows == overwritten_at:
                path.write_text(f"{HARMLESS:{len(SEXIST)}}\n" * 6000)
                if keeps_its_time:
                    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            if summary.rows == 5900:
                raise InterruptedError

    is_unnoticed = keeps_its_time and not overwritten_at
    with pytest.raises(InterruptedError if is_unnoticed else BiaslyError):
        run.scan(Job(sources=["a.txt"], output=Path("out.csv")), Scorer(threads=1), Overwriting())
    path.write_text(hateful)
    assert biasly("scan", "a.txt", "-o", "out.csv", "--resume").exit_code == 0
    assert [row["biasly_flagged"] for row in rows_of("out.csv")] == ["true"] * 6000


def test_a_damaged_or_newer_checkpoint_is_explained(biasly):
    write_comments(30)
    stop_after(12)
    path = Path("out.csv.checkpoint/verdicts.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer Biasly" in biasly("scan", "a.csv", "-o", "out.csv", "--resume").stderr
    path.write_bytes(b"not a database" * 100)
    assert "is damaged" in biasly("scan", "a.csv", "-o", "out.csv", "--resume").stderr


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), SystemExit(143), OSError(5, "I/O error")])
def test_a_stop_inside_a_library_shows_none_of_its_notes(stop, biasly, monkeypatch):
    def interrupt(_):
        raise stop

    def add(*_):
        simplejson.dumps({"spans": [object()]}, default=interrupt)

    write_comments(3)
    monkeypatch.setattr(OutputFields, "add", add)
    said = biasly("scan", "a.csv", "-o", "out.csv").stderr
    assert said.endswith("To go on, run the same command with --resume.\n")
    assert ["serializing" in text for text in (stop.__notes__[0], said)] == [True, False]
