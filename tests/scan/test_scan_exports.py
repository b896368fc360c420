import csv
import io
import json
import shlex
import shutil
from pathlib import Path

import pytest

from biasly.scan import run
from biasly.scan.job import Job
from biasly.scan.scorer import Scorer
from biasly.scan.summary import Progress
from biasly.tables import open_table
from tests.detect.write_toy_model import SEXIST

CALM = "The hall is booked."

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


def save(name, *documents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(json.dumps(document) + "\n" for document in documents))


def flags(result):
    return [row["biasly_flagged"] == "true" for row in csv.DictReader(io.StringIO(result.stdout))]


@pytest.fixture
def slack(_in_scratch_folder):
    save("slack/channels.json", [{"id": "C1", "name": "fair"}])
    for day, text in enumerate([CALM, SEXIST, CALM], start=1):
        message = {"type": "message", "text": text, "ts": f"{1714464000 + 86400 * day}.000100"}
        save(f"slack/fair/2024-05-0{day}.json", [message | {"hate": text == SEXIST}])


@pytest.fixture
def platforms(_in_scratch_folder):
    save("in/a.jsonl", {"body": f"&gt; {SEXIST}\n\n{CALM}", "subreddit": "a", "hate": "no"})
    quoting = f"<blockquote>\n{SEXIST}\n</blockquote><p>{CALM}</p>"
    save("in/b.jsonl", {"content": quoting, "spoiler_text": "", "hate": "no"})
    save("in/c.jsonl", {"text": f"&gt; {SEXIST}\n\n{CALM}", "hate": "yes"})


@pytest.mark.usefixtures("platforms")
def test_each_file_is_read_with_its_own_markup_unless_one_is_given(biasly):
    result = biasly("scan", "in", "--output-format", "csv")
    assert flags(result) == [False, False, True]
    assert "Recognised Reddit's comments, read as Markdown." in result.stderr
    assert flags(biasly("scan", "in", "--output-format", "csv", "--markup", "none")) == [True] * 3


@pytest.mark.usefixtures("platforms")
def test_later_commands_read_a_scan_with_the_markup_that_it_used(biasly):
    biasly("scan", "in", "-o", "out.csv")
    assert flags(biasly("scan", "out.csv")) == [False, False, True]
    metrics = json.loads(biasly("evaluate", "out.csv", "--label-column", "hate", "--json").stdout)
    assert (metrics["precision"], metrics["recall"]) == (1, 1)


@pytest.mark.usefixtures("platforms")
@pytest.mark.parametrize("sample", ["sample.csv", "sample.jsonl", "sample.xlsx"])
def test_a_sample_is_evaluated_with_the_markup_of_its_scan(sample, biasly):
    biasly("scan", "in", "-o", "out.csv")
    biasly("sample", "out.csv", "-o", sample)
    with open_table(Path(sample)) as table:
        rows = [row.cells for row in table.rows()]
    truths = ("yes" if row["biasly_sample"].startswith("r3-") else "no" for row in rows)
    save("done.jsonl", *(row | {"hate": truth} for row, truth in zip(rows, truths, strict=True)))
    metrics = json.loads(biasly("evaluate", "done.jsonl", "--json").stdout)
    assert (metrics["rows"], metrics["precision"], metrics["recall"]) == (3, 1, 1)
    assert biasly("report", "out.csv", "--labelled", "done.jsonl", "--json").exit_code == 0


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_a_markup_that_was_given_is_kept_for_later_commands(output, biasly):
    quoting = f"<blockquote>{SEXIST}</blockquote><p>{CALM}</p>"
    save("a.jsonl", {"text": quoting}, {"text": f'<p class="post">{SEXIST}</p>'})
    biasly("scan", "a.jsonl", "-o", output, "--markup", "html")
    assert flags(biasly("scan", output, "--output-format", "csv")) == [False, True]
    biasly("report", output, "-o", "report.html")
    page = Path("report.html").read_text()
    assert (SEXIST in page, "&lt;p" in page) == (True, False)


@pytest.mark.usefixtures("slack")
def test_a_zip_is_read_like_its_folder_by_every_command(biasly):
    shutil.make_archive("slack", "zip", "slack")
    piped = biasly("scan", "-", "--output-format", "csv", stdin=Path("slack.zip").read_bytes())
    assert flags(piped) == [False, True, False]
    for source in ("slack", "*.zip"):
        assert biasly("scan", source, "--output-format", "csv").stdout == piped.stdout
    assert biasly("evaluate", "slack.zip", "--label-column", "hate").exit_code == 0
    biasly("scan", "slack.zip", "-o", "out.json")
    assert biasly("report", "out.json", "--by", "channel", "-o", "report.html").exit_code == 0
    page = Path("report.html").read_text()
    assert ("There is no trend" in page, "There are also dates" in page) == (False, False)


@pytest.mark.usefixtures("slack")
def test_an_export_of_many_files_resumes_until_one_of_them_changes(biasly):
    class Interrupting(Progress):
        def scoring(self, summary):
            if summary.rows == 2:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.scan(Job(sources=["slack"], output=Path("out.csv")), Scorer(), Interrupting())
    day = Path("slack/fair/2024-05-03.json")
    before = day.read_text()
    day.write_text(before.replace("hall", "room"))
    assert "the input changed" in biasly("scan", "slack", "-o", "out.csv", "--resume").stderr
    day.write_text(before)
    assert "Resumed after row 2" in biasly("scan", "slack", "-o", "out.csv", "--resume").stderr
    assert "never overwritten" in biasly("scan", "slack", "-o", day).stderr


@pytest.mark.usefixtures("slack")
def test_a_table_beside_an_export_is_read_too(biasly):
    Path("slack/more.csv").write_text(f"text\n{SEXIST}\n")
    assert flags(biasly("scan", "slack", "--output-format", "csv")) == [False, True, False, True]


def test_an_ambiguous_file_gets_commands_that_work_and_keep_the_options(biasly):
    save("my talks.json", {"asks": [{"text": CALM}], "tells": [{"text": SEXIST}]})
    refused = biasly("scan", "my talks.json", "--text-column=x.*", "--output-format", "csv")
    commands = [shlex.split(line) for line in refused.stderr.splitlines() if "biasly scan" in line]
    assert sorted(flags(biasly(*command[1:])) for command in commands) == [[False], [True]]


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_the_path_that_a_scan_was_given_reads_its_output_too(output, biasly):
    save("a.json", {"talks": [{"turns": [{"said": CALM}, {"said": SEXIST}]}]})
    path = ["--text-column", "talks.*.turns.*.said"]
    biasly("scan", "a.json", "-o", output, *path)
    for options in ([], path):
        assert flags(biasly("scan", output, "--output-format", "csv", *options)) == [False, True]
