from biasly.detect.folder import open_model
from biasly.detect.judge import Judge
from biasly.detect.runtime import Runtime
from biasly.detect.steps import finish

TEXT = "The meeting ran late. Women are too emotional to lead. We left at six."


def test_scores_alone_are_the_verdicts_and_take_one_reading(detector):
    folder, asked = open_model(None), []
    runtime = Runtime(folder, threads=1)

    def read(tokens):
        asked.append(tokens)
        return runtime.read(tokens)

    verdict = detector.check(TEXT)
    assert verdict.spans
    assert finish(Judge.of(folder, read).score_steps(TEXT)) == verdict.scores
    assert len(asked) == 1
