from pathlib import Path

import pytest

from biasly import BiaslyError
from biasly.lab.config.loading import read_experiment

FOLDER = Path(__file__).parents[3] / "experiments"
SHIPPED = sorted([*FOLDER.glob("*.toml"), *FOLDER.glob("pretraining/*.toml")])


@pytest.fixture
def edited(experiment_file, tmp_path):
    def edited(old, new):
        path = tmp_path / "edited.toml"
        path.write_text(experiment_file.read_text().replace(old, new))
        return read_experiment(path)

    return edited


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_only_erased_trains_on_the_unlicensed_corpus(path):
    own = Path(__file__) if path.stem == "own-data" else None
    is_erased = path.stem.startswith(("erased", "tweet2vec"))
    assert ("waseem_hovy" in read_experiment(path, data=own).corpora) == is_erased


def test_a_change_reaches_the_run_that_this_one_starts_from():
    changes = {"model.width": 48, "split.folds": 5, "split.fold": 2, "training.seed": 7}
    experiment = read_experiment(FOLDER / "biasly-c.toml", changes)
    start = experiment.start.experiment
    assert (start.model.width, start.split.fold, start.training.seed) == (48, 2, 0)
    assert (experiment.task, start.task, experiment.paper.perplexity) == ("six", "mlm", None)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("epochs", "epocs", 'training.epocs: no such setting here. Is it "epochs"'),
        ("bury = 0.1", "bury = 10", "variants.bury"),
        ("ghc", "gch", 'no corpus is named "gch"'),
        ("ghc", "hatecheck", "never for training"),
        ("[model]", "[model", "cannot be read as a TOML experiment"),
        ("[corpora]", '[teacher]\nexperiment = "edited.toml"\n[corpora]', "its own teacher"),
    ],
)
def test_a_mistake_is_named(old, new, complaint, edited):
    with pytest.raises(BiaslyError, match=complaint):
        edited(old, new)


def test_only_settings_that_shape_the_weights_start_a_new_run(edited, experiment):
    assert edited("epochs = 8", "epochs = 9").run_folder != experiment.run_folder
    renamed = edited("[export]", '[export]\nname = "other"')
    assert renamed.run_folder == experiment.run_folder
