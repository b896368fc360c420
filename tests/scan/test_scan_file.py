import csv
import hashlib
import json
import re
import shutil

import onnx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biasly import BiaslyError, Detector
from biasly.detect.labels import LABELS
from biasly.scan import run
from biasly.scan.job import Job
from biasly.scan.scorer import Scorer
from biasly.tables import ReadOptions, open_table
from biasly.tables.cells import as_text
from tests.detect.write_toy_model import HARMLESS, SEXIST
from tests.serving import STORED_MODEL

TEXTS = [HARMLESS, SEXIST, "", f"@sam {HARMLESS}"]
EXTENSIONS = [
    ".csv",
    ".tsv",
    ".txt",
    ".jsonl",
    ".json",
    ".parquet",
    ".xlsx",
    ".csv.gz",
    ".jsonl.zst",
]
FLAT_COLUMNS = [
    "biasly_flagged",
    "biasly_labels",
    *(f"biasly_{label}" for label in LABELS),
    "biasly_severity",
    "biasly_confidence",
    "biasly_spans",
    "biasly_notes",
    "biasly_model",
    "biasly_language",
]

pytestmark = pytest.mark.usefixtures("_toy_by_default")


@pytest.fixture
def comments(tmp_path):
    path = tmp_path / "comments.csv"
    rows = "".join(f"00{n},{text},keep\n" for n, text in enumerate(TEXTS))
    path.write_text(f"id,text,biasly_review\n{rows}")
    return path


@pytest.fixture(scope="module")
def scorer(_toy_by_default):
    return Scorer()


@pytest.fixture
def scan(scorer):
    def scan(source, extension, **options):
        output = source.with_name(f"{source.stem}-scanned{extension}")
        run.scan(Job(sources=[str(source)], output=output, **options), scorer)
        return output

    return scan


def cells_as_text(path):
    with open_table(path) as table:
        return [[(key, as_text(cell)) for key, cell in row.cells.items()] for row in table.rows()]


def test_json_rows_gain_the_verdict_that_check_gives(comments, scan, toy):
    rows = [json.loads(line) for line in scan(comments, ".jsonl").read_text().splitlines()]
    assert rows == [
        {"id": f"00{n}", "text": t, "biasly_review": "keep", "biasly": toy.check(t).to_dict()}
        for n, t in enumerate(TEXTS)
    ]


def test_flat_rows_gain_one_column_per_field(comments, scan, toy):
    with scan(comments, ".csv").open(newline="") as file:
        harmless, sexist, empty, _ = csv.DictReader(file)
    verdict = toy.check(SEXIST)
    assert list(sexist) == ["id", "text", "biasly_review", *FLAT_COLUMNS]
    assert [row["biasly_flagged"] for row in (harmless, sexist, empty)] == [
        "false",
        "true",
        "false",
    ]
    assert sexist["biasly_labels"].split(",") == list(verdict.labels)
    assert float(sexist["biasly_hate"]) == verdict.scores.hate
    assert json.loads(sexist["biasly_spans"]) == verdict.to_dict()["spans"]
    assert (empty["biasly_notes"], empty["biasly_model"]) == ("empty", toy.model)
    assert (harmless["biasly_language"], empty["biasly_language"]) == ("en", "")


@pytest.mark.parametrize("extension", [".csv", ".jsonl", ".parquet"])
def test_other_labels_to_flag_on_are_recorded_until_the_next_scan(
    extension, comments, scan, biasly, toy
):
    output = comments.with_name(f"rude{extension}")
    flags = "--flag-on", "toxicity", "--threshold", "toxicity=0", "--only-flagged"
    assert "3   75.0%  (for toxicity)" in biasly("scan", comments, "-o", output, *flags).stderr
    assert [dict(row)["biasly_flag_on"] for row in cells_as_text(output)] == ["toxicity"] * 3
    assert "biasly_flag_on" not in scan(output, ".csv").read_text()
    the_default = [f"--flag-on={label}" for label in reversed(toy.flag_on)]
    assert biasly("scan", comments, *the_default).stdout == biasly("scan", comments).stdout


def test_typed_formats_hold_verdicts_as_booleans_and_numbers(comments, scan, toy):
    expected = (True, toy.check(SEXIST).scores.hate)
    row = pq.read_table(scan(comments, ".parquet")).to_pylist()[1]
    assert (row["biasly_flagged"], row["biasly_hate"]) == expected
    header, _, cells, *_ = openpyxl.load_workbook(scan(comments, ".xlsx")).active.values
    row = dict(zip(header, cells, strict=True))
    assert (row["biasly_flagged"], row["biasly_hate"]) == expected


@pytest.mark.parametrize("second", EXTENSIONS)
@pytest.mark.parametrize("first", EXTENSIONS)
def test_scanning_again_gives_what_one_scan_gives(first, second, comments, scan):
    plain = {"keep_formulas": True}
    again = scan(scan(comments, first, **plain), second, **plain)
    assert cells_as_text(again) == cells_as_text(scan(comments, second, **plain))


def test_a_escaped_text_is_scored_without_its_apostrophe_when_scanned_again(comments, scan):
    once = scan(comments, ".csv")
    assert "'@sam" in once.read_text()
    assert scan(once, ".csv").read_bytes() == once.read_bytes()
    assert cells_as_text(scan(once, ".xlsx")) == cells_as_text(scan(comments, ".xlsx"))


def test_old_parquet_verdicts_are_replaced_not_copied(tmp_path, scan):
    pq.write_table(pa.table({"biasly_flagged": ["no"], "text": [SEXIST]}), tmp_path / "a.parquet")
    scanned = pq.read_table(scan(tmp_path / "a.parquet", ".parquet"))
    assert scanned.column_names == ["text", *FLAT_COLUMNS]
    assert scanned["biasly_flagged"].to_pylist() == [True]


def test_a_verdict_column_cannot_be_the_text(comments, scan):
    with pytest.raises(BiaslyError, match="uses for its verdicts"):
        scan(scan(comments, ".csv"), ".csv", read=ReadOptions(text_column="biasly_notes"))


def test_the_summary_counts_rows_labels_and_notes(comments, scorer, tmp_path):
    summary = run.scan(Job(sources=[str(comments)], output=tmp_path / "out.csv"), scorer)
    assert (summary.rows, summary.flagged) == (4, 1)
    assert (summary.labels["hate"], summary.notes["empty"]) == (1, 1)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("source", [".csv", ".parquet"])
def test_rows_and_columns_can_be_chosen(source, extension, comments, scan):
    table = scan(comments, source)
    kept = scan(table, extension, keep=["ID", "text"], drop=["biasly_review"], only_flagged=True)
    (row,) = cells_as_text(kept)
    own = [(key, cell) for key, cell in row if key not in ("biasly", *FLAT_COLUMNS)]
    assert own == [("id", "001"), ("text", SEXIST), ("biasly_rows_scanned", "4")]


def test_the_text_and_verdict_columns_can_be_dropped(comments, scan):
    header = scan(comments, ".csv", drop=["text", "biasly_spans"]).read_text().splitlines()[0]
    assert header.split(",") == ["id", "biasly_review", *FLAT_COLUMNS[:-4], *FLAT_COLUMNS[-3:]]


def test_the_count_of_rows_scanned_survives_a_second_scan(comments, scan):
    flagged = scan(comments, ".jsonl", only_flagged=True)
    assert json.loads(flagged.read_text())["biasly_rows_scanned"] == 4
    for options in ({}, {"only_flagged": True, "keep": ["text"]}):
        assert (
            json.loads(scan(flagged, ".jsonl", **options).read_text())["biasly_rows_scanned"] == 4
        )


@pytest.fixture(scope="module")
def rudeness_model(tmp_path_factory):
    """A small model, with a label of its own in place of sexism."""
    folder = shutil.copytree(STORED_MODEL, tmp_path_factory.mktemp("model"), dirs_exist_ok=True)
    model = onnx.load(folder / "model.onnx")
    model.graph.node.append(onnx.helper.make_node("Identity", ["sexism"], ["rudeness"]))
    next(output for output in model.graph.output if output.name == "sexism").name = "rudeness"
    onnx.save(model, folder / "model.onnx")
    config = json.loads((folder / "config.json").read_text().replace('"sexism"', '"rudeness"'))
    config["labels"] = {"rudeness": {"meaning": "It is rude."}}
    config["thresholds"]["rudeness"] = 0  # so every text has it
    config["sha256"]["model.onnx"] = hashlib.sha256(model.SerializeToString()).hexdigest()
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.mark.parametrize("extension", [".csv", ".parquet"])
def test_columns_and_the_summary_follow_the_models_labels(
    extension, rudeness_model, comments, scan, biasly
):
    output = comments.with_name(f"rude{extension}")
    result = biasly("scan", comments, "-o", output, "--model", rudeness_model)
    row = dict(cells_as_text(output)[1])
    assert list(row)[3:] == [*FLAT_COLUMNS[:-6], "biasly_rudeness", *FLAT_COLUMNS[-6:]]
    assert row["biasly_sexism"] == ""
    assert float(row["biasly_rudeness"]) == Detector(model=STORED_MODEL).check(SEXIST).scores.sexism
    assert re.search(r"  rudeness +3   75.0%", result.stderr)
    assert cells_as_text(scan(output, ".csv")) == cells_as_text(scan(comments, ".csv"))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("biasly_flagged,biasly_review,biasly_hate,biasly_model", "true,1,0.5,old"),
        ("biasly_hate,biasly_review,biasly_model", "0.5,keep,old"),
        ("biasly_hate,biasly_model,biasly_review", "0.5,old,1"),
        ("biasly_hate,biasly_review", "0.5,1"),
    ],
)
def test_a_users_column_among_the_verdicts_is_kept(header, cells, tmp_path, scan):
    (tmp_path / "a.csv").write_text(f"text,{header}\nHello,{cells}\n")
    assert "biasly_review" in dict(cells_as_text(scan(tmp_path / "a.csv", ".csv"))[0])
