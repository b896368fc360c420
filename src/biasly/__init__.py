"""Find racist, sexist and abusive language, on your own machine."""

import os

# These libraries read their switches when they are imported. Left on, ONNX Runtime's telemetry
# stores a device id, calls its makers, and starts a thread that hangs forked processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from biasly.detect.detector import Detector
from biasly.detect.guard import Guard
from biasly.detect.verdict import Scores, Span, Verdict, Words
from biasly.errors import BiaslyError, ModelError

__all__ = ["BiaslyError", "Detector", "Guard", "ModelError", "Scores", "Span", "Verdict", "Words"]
