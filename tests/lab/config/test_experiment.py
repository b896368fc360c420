from pathlib import Path

import pytest

from biasly import BiaslyError
from biasly.lab.config.experiment import Experiment, TrainingConfig
from biasly.lab.config.loading import load_experiment

FOLDER = Path(__file__).parents[3] / "experiments"
TABLE = Path(__file__).with_name("labelled.csv")
SHIPPED = sorted([*FOLDER.glob("*.toml"), *FOLDER.glob("pretraining/*.toml")])


@pytest.fixture
def edited(experiment_file, tmp_path):
    def edited(old, new):
        path = tmp_path / "edited.toml"
        path.write_text(experiment_file.read_text().replace(old, new))
        return load_experiment(path)

    return edited


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_only_erased_trains_on_the_unlicensed_corpus(path):
    own = TABLE if path.stem == "own-data" else None
    is_erased = path.stem.startswith(("erased", "tweet2vec"))
    assert ("waseem_hovy" in load_experiment(path, data=own).corpora) == is_erased


def test_a_change_reaches_the_run_that_this_one_starts_from():
    changes = {"model.width": 48, "split.folds": 5, "split.fold": 2, "training.seed": 7}
    experiment = load_experiment(FOLDER / "biasly-c.toml", changes)
    start = experiment.start.experiment
    assert (start.model.width, start.split.fold, start.training.seed) == (48, 2, 0)
    assert (experiment.task, start.task, experiment.paper.perplexity) == ("six", "mlm", None)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("epochs", "epocs", 'training.epocs: no such setting here. Is it "epochs"'),
        ("pack = 0.6", "pack = 10", "variants.pack"),
        ("ghc", "gch", 'no corpus is named "gch"'),
        ("ghc", "hatecheck", "never for training"),
        ("pack =", "excerpt =", "need a teacher"),
        ("pack =", "drop_words =", "need a teacher"),
        ("ghc = {}", "ghc.trust.toxic = 1", 'no label is named "toxic"'),
        ("[export]", '[export]\njudged_on.spam = ["ghc"]', r"declare it in \[labels.spam"),
        ("[export]", "[labels.Spam]\n[export]", "cannot name a label"),
        ("[export]", '[labels.spam]\nparent = "racism"\n[export]', "has no parent"),
        ("[export]", "[export]\nmin_precision.spam = 0.9", r"declare it in \[labels.spam"),
        ("[model]", 'task = "kinds"\n[model]', "model.sentences, export.explain and"),
        ("undisguise = true", 'languages = ["en"]', "needs model.undisguise"),
        ("[model]", "[model", "cannot be read as a TOML experiment"),
        ("[corpora]", '[teacher]\nexperiment = "edited.toml"\n[corpora]', "its own teacher"),
    ],
)
def test_a_mistake_is_named(old, new, complaint, edited):
    with pytest.raises(BiaslyError, match=complaint):
        edited(old, new)


def test_explanations_or_exits_make_a_sentence_model_which_packing_needs(experiment_file):
    for changes in ({"export.explain": False}, {"export.exits": []}):
        assert load_experiment(experiment_file, changes).model.sentences
    with pytest.raises(BiaslyError, match=r"variants\.anchor need model\.sentences"):
        load_experiment(experiment_file, {"export.explain": False, "export.exits": []})


def test_only_settings_that_shape_the_weights_start_a_new_run(edited, experiment):
    assert edited("epochs = 8", "epochs = 9").run_folder != experiment.run_folder
    assert edited("exits = [0, 1]", "exits = [1]").run_folder != experiment.run_folder
    renamed = edited("[export]", '[export]\nname = "other"')
    assert renamed.run_folder == experiment.run_folder
    plain, described, child = (
        edited("[export]", f"[labels.spam]\n{entry}\n[export]").run_folder
        for entry in ("", 'meaning = "Advertising."', 'parent = "toxicity"')
    )
    assert experiment.run_folder != plain == described != child


def test_a_changed_default_starts_a_new_run(experiment):
    """The experiment does not name `clip`, and a later release gives it another default."""
    before = experiment.run_folder

    class LaterTraining(TrainingConfig):
        clip: float = 2.0

    class LaterExperiment(Experiment):
        training: LaterTraining

    later = LaterExperiment.model_validate(experiment.model_dump(exclude_unset=True))
    assert later.training.clip == 2
    assert later.run_folder != before


def test_a_default_that_is_spelt_out_is_the_same_run(edited, experiment):
    assert edited("ghc = {}", "ghc.repeat = 1").run_folder == experiment.run_folder


def test_a_run_to_start_from_learns_the_same_labels_of_the_same_rows():
    changes = {"labels.spam": {}, "corpora.own.columns.spam": "advert"}
    experiment = load_experiment(FOLDER / "biasly-c.toml", changes, TABLE)
    assert "spam" in experiment.start.experiment.label_table
