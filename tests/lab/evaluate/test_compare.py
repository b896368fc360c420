import json
import statistics
from pathlib import Path

import pytest

from biasly.lab.data.splits import load_splits
from biasly.lab.evaluate.grid import plan
from biasly.lab.evaluate.metrics import all_rows
from biasly.lab.train.runs import Run
from tests.lab.architectures import LSTM, SVM, TIM
from tests.lab.conftest import WORDS

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")


@pytest.fixture
def saved(toy_files):
    def saved(name, model):
        lines = [f"model.{key} = {json.dumps(value)}" for key, value in model.items()]
        text = "\n".join([f'extends = "{toy_files}/toy.toml"', "training.epochs = 2", *lines])
        Path(f"{name}.toml").write_text(text.replace("vectors.txt", f"{toy_files}/vectors.txt"))
        return Path(f"{name}.toml")

    return saved


def test_a_sweep_gives_each_value_its_mean_and_deviation(biasly, saved):
    path, sweep = saved("lstm", LSTM), {"training.learning_rate": "1e-9,0.03"}
    flags = ["--sweep", "training.learning_rate=1e-9,0.03", "--seeds", "2", "--json"]
    still, quick, majority, best = json.loads(biasly("lab", "compare", path, *flags).stdout)
    runs, _ = plan([path], None, {}, sweep, 2, None).values()
    assert (best["chosen"], best["mean"]) == ({"training.learning_rate=0.03": 2}, quick["mean"])
    aurocs = [Run(experiment).metrics()["auroc"] for experiment in runs]
    assert still["mean"]["auroc"] == statistics.fmean(aurocs) < quick["mean"]["auroc"]
    assert still["deviation"]["auroc"] == statistics.stdev(aurocs) > 0
    share = majority["mean"]["accuracy"]
    assert share == pytest.approx(0.6, abs=0.02)
    assert majority["mean"]["weighted_f1"] == pytest.approx(2 * share**2 / (1 + share))


def test_a_sweep_is_won_on_development_rows_and_not_on_those_reported(biasly, saved):
    """The rare word is a true cue in the development rows, and a false one in the test rows."""
    rows = [f"wasps {word},racism,train" for word in WORDS] + ["hornets a,racism,train"]
    rows += [f"bees {word},none,train" for word in WORDS * 2] + ["hornets hornets bees,racism,dev"]
    rows += ["bees,none,dev", "wasps,racism,test", "bees hornets hornets,none,test"]
    Path("a.csv").write_text("\n".join(["text,label,split", *rows]))
    flags = ["--data", "a.csv", "--set", "training.select=macro_f1", "--sweep", "model.min_df=2,1"]
    command = "lab", "compare", saved("svm", SVM | {"c": 100}), *flags
    without, with_rare_word, _, best = json.loads(biasly(*command, "--json").stdout)
    assert best["mean"] == with_rare_word["mean"]
    assert best["mean"]["macro_f1"] < without["mean"]["macro_f1"]
    assert "model.min_df=1, in 1 of 1 runs." in biasly(*command).stdout


def test_folds_report_on_every_row_once(saved, toy_files):
    (runs,) = plan([saved("svm", SVM)], None, {}, {}, 1, 5).values()
    reported = [row.text for one in runs for row in all_rows(load_splits(one).test)]
    lines = (toy_files / "kinds.csv").read_text().splitlines()[1:]
    assert sorted(reported) == sorted(line.partition(",")[0] for line in lines)


def test_a_mistake_in_the_last_run_is_named_before_the_first(biasly, saved):
    result = biasly("lab", "compare", saved("svm", SVM), "--sweep", "model.classifier=forest,swm")
    assert "model.classifier" in result.stderr
    assert "Training" not in result.stderr


def test_the_page_has_the_table_and_every_picture(biasly, saved, browser):
    paths = [saved("<b>svm", SVM), saved("lstm", LSTM | {"attention": True}), saved("tim", TIM)]
    result = biasly("lab", "compare", *paths, "-o", "page.html", "--text", "$x^$ <i>")
    assert "| majority class" in result.stdout
    page = browser.new_page()
    page.set_content(Path("page.html").read_text())
    assert page.get_by_role("link").all_inner_texts() == ["<b>svm", "lstm", "tim"]
    drawn = page.evaluate("[...document.images].filter(i => i.naturalWidth).map(i => i.alt)")
    assert set(drawn) == {
        *("Learning curves", "Confusion matrix and ROC", "t-SNE"),
        *("Attention for each token", "Mechanism gates for each token"),
    }
