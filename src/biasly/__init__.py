"""Find racist and sexist language in English text, on your own machine."""

from biasly.detect.detector import Detector
from biasly.detect.verdict import Scores, Span, Verdict, Words
from biasly.errors import BiaslyError, ModelError

__all__ = ["BiaslyError", "Detector", "ModelError", "Scores", "Span", "Verdict", "Words"]
