"""Trains, compares and exports models. It needs the lab extra."""

import os

# Otherwise transformers asks a service on the hub to convert an encoder's pickled weights.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
