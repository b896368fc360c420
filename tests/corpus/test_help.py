from biasly.cli.corpus import corpus


def test_no_description_is_cut_off_in_80_columns(run):
    lines = run("--help").partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines] == list(corpus.commands)
    assert not [line for line in lines if line.endswith("...")]
