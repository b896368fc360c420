"""Trains, compares and exports models. It needs the lab extra."""

import os

# Hugging Face's libraries read these when first imported. They may fetch an encoder, but must not
# report on this machine, or ask the hub to convert an encoder's weights.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
