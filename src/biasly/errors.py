"""Faults that the user can mend. Each message gives the cause and the next step."""


class BiaslyError(Exception):
    """Something is wrong with what Biasly was given. Commands print it with no traceback."""


class ModelError(BiaslyError):
    """A model is missing, damaged or made for a newer Biasly."""


class Advice(str):
    """A note on an exception that commands print. Libraries add notes too, for programmers."""
