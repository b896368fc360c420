"""Word vectors in GloVe's text format: a word, then its numbers, on each line."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def load(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    """The words and their [words, width] matrix, from a plain or compressed file."""
    table = pd.read_csv(
        path, sep=" ", header=None, quoting=csv.QUOTE_NONE, na_filter=False, dtype={0: str}
    )
    return table[0].tolist(), table.iloc[:, 1:].to_numpy(np.float32)
