"""A model folder that is being built, and that can be loaded after each change."""

import json
from pathlib import Path
from typing import Any

from biasly.detect.detector import Detector
from biasly.detect.folder import CONFIG, FORMAT, GRAPH, TOKENIZER, sha256
from biasly.detect.sentences import RULE
from biasly.lab.data.splits import Corpora
from biasly.lab.export.thresholds import ScoresByCorpus


class DraftFolder:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self._name = path, name
        self.config: dict[str, Any] = {"format": FORMAT, "id": name, "sentence_rule": RULE}

    def update(self, **fields: Any) -> None:
        """Write config.json, with the checksums of the files as they now are."""
        sums = {name: sha256(self.path / name) for name in (GRAPH, TOKENIZER)}
        self.config |= {"id": f"{self._name}-{sums[GRAPH][:8]}", "sha256": sums, **fields}
        (self.path / CONFIG).write_text(json.dumps(self.config, indent=2) + "\n", "utf-8")

    def score(self, corpora: Corpora) -> ScoresByCorpus:
        # Thresholds of 1 leave out the spans, which are not needed here, and keep the exits open.
        labels = self.config["thresholds"]
        detector = Detector(model=self.path, thresholds=dict.fromkeys(labels, 1))
        return {
            name: [verdict.scores for verdict in detector.check_many([row.text for row in rows])]
            for name, rows in corpora.items()
        }
