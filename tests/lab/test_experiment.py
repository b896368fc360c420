from pathlib import Path

import pytest

from biasly import BiaslyError
from biasly.lab.experiment import read_experiment

SHIPPED = sorted((Path(__file__).parents[2] / "experiments").glob("*.toml"))


@pytest.fixture
def edited(experiment_file, tmp_path):
    def edited(old, new):
        path = tmp_path / "edited.toml"
        path.write_text(experiment_file.read_text().replace(old, new))
        return read_experiment(path)

    return edited


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_no_shipped_recipe_trains_on_the_unlicensed_corpus(path):
    assert "waseem_hovy" not in read_experiment(path).corpora


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("epochs", "epocs", "training.epocs: no such setting"),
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
    assert edited("epochs = 5", "epochs = 6").run_folder != experiment.run_folder
    renamed = edited("[corpora]", '[export]\nname = "other"\n[corpora]')
    assert renamed.run_folder == experiment.run_folder
