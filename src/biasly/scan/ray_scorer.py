"""Scores on Ray Data. Only texts and verdicts travel, so workers need none of the files."""

import json
import logging
import os
import secrets
import shutil
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import pyarrow

from biasly.detect.cpu import usable_threads
from biasly.detect.detector import Detector
from biasly.detect.folder import CONFIG, GRAPH, TOKENIZER
from biasly.detect.markup import marked_up, markup_of
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.scan.scorer import Scorer
from biasly.scan.serialisation import deserialise, serialise

LOCAL = "local"
# Ray reads these as it is imported and in the processes that it starts.
PRIVATE_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: listen on loopback alone
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray asks the clouds' metadata services where it is, even with statistics off. With a proxy
    # that is no address, those requests fail before they connect.
    "http_proxy": "http://",
    "no_proxy": "",
}
_LOCAL_OPTIONS: dict[str, Any] = {
    "include_dashboard": False,
    # Short of memory, Ray would write texts to its session folder, where kill -9 leaves them.
    "_system_config": {"automatic_object_spilling_enabled": False},
}
_BLOCK_TEXTS, _BLOCK_CHARACTERS = 256, 64_000  # a second or two of work
# A Ray dataset cannot read a stream, so texts go in rounds. Each round starts new actors.
_ROUND_BLOCKS_PER_CORE, _MAX_ROUND_BLOCKS = 400, 8000
_CONNECT_TIMEOUT_SECONDS = 5


class RayScorer(Scorer):
    def __init__(self, address: str, **settings: Any) -> None:
        if address != LOCAL:
            _check_address(address)
        super().__init__(**settings)
        self._address = address
        if address == LOCAL:
            os.environ.update(PRIVATE_ENVIRONMENT)
            # Ray would otherwise create a token and save it in the user's home folder.
            os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it writes over the progress bar
        import ray.data  # noqa: F401 - so that a missing extra shows before any work

    def score_each(self, texts: Iterable[str]) -> Iterator[Verdict]:
        blocks = _blocks(iter(texts))
        with _ray_session(self._address, usable_threads(self.settings.get("threads"))) as ray:
            names = (CONFIG, GRAPH, TOKENIZER)
            model = {name: (self.folder.path / name).read_bytes() for name in names}
            # Sent once, by reference, so that the user's term lists are in no task's arguments.
            setup = [ray.put((model, self.settings))]
            while True:
                cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
                size = min(_MAX_ROUND_BLOCKS, cores * _ROUND_BLOCKS_PER_CORE)
                if not (stored := [ray.put(block) for block in islice(blocks, size)]):
                    return
                actors = min(cores, len(stored))
                scored = ray.data.from_arrow_refs(stored).map_batches(
                    _ScoringActor,
                    fn_constructor_args=(setup,),
                    # The pool may shrink, so that the scan survives the loss of a node.
                    compute=ray.data.ActorPoolStrategy(
                        min_size=1, max_size=actors, initial_size=actors
                    ),
                    num_cpus=1,
                    batch_size=None,
                    batch_format="pyarrow",
                )
                for batch in scored.iter_batches(
                    batch_size=None, batch_format="pyarrow", prefetch_batches=0
                ):
                    for data in batch["verdicts"].to_pylist():
                        yield from deserialise(data)


class _ScoringActor:
    def __init__(self, setup: list[Any]) -> None:
        import ray

        model, settings = ray.get(setup[0])
        with TemporaryDirectory(prefix="biasly-") as folder:
            for name, content in model.items():
                Path(folder, name).write_bytes(content)
            self._detector = Detector(model=folder, **{**settings, "threads": 1})

    def __call__(self, block: pyarrow.Table) -> pyarrow.Table:
        runs = (list(starmap(marked_up, json.loads(run))) for run in block["texts"].to_pylist())
        return pyarrow.table(
            {"verdicts": [serialise(self._detector.check_many(run)) for run in runs]}
        )


def _blocks(texts: Iterator[str]) -> Iterator[pyarrow.Table]:
    """Batches of texts with their markup, as JSON, since Arrow cannot hold a lone surrogate."""
    while True:
        run, characters = [], 0
        for text in islice(texts, _BLOCK_TEXTS):
            run.append((text, markup_of(text)))
            if (characters := characters + len(text)) >= _BLOCK_CHARACTERS:
                break
        if not run:
            return
        yield pyarrow.table({"texts": [json.dumps(run)]})


@contextmanager
def _ray_session(address: str, local_cores: int) -> Iterator[Any]:
    import ray

    is_local = address == LOCAL
    own = {"num_cpus": local_cores, **_LOCAL_OPTIONS} if is_local else {}
    try:
        started: Any = ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
    except Exception as error:  # ConnectionError, RuntimeError for a version, and others
        raise BiaslyError(
            f"Could not {'start Ray' if is_local else f'join Ray at {address}'}: {error}\n"
            "Check the cluster with: ray status"
        ) from None
    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        yield ray
    except ray.exceptions.RayError as error:
        last_line = str(error).strip().splitlines()[-1]
        raise BiaslyError(
            f"Ray stopped: {last_line}\n"
            'Check that each node has the same Biasly, installed with the "ray" extra.'
        ) from None
    finally:
        ray.shutdown()
        if is_local:
            shutil.rmtree(started.address_info["session_dir"], ignore_errors=True)


def _check_address(address: str) -> None:
    """Fail at once on a wrong address, which Ray itself would retry for minutes."""
    if address == "auto":
        return
    try:
        url = urlsplit(f"//{address}")
        if "/" in address or not url.port:
            raise ValueError
        socket.create_connection((url.hostname, url.port), _CONNECT_TIMEOUT_SECONDS).close()
    except ValueError:
        raise BiaslyError(
            f'--ray "{address}" is not the HOST:PORT of a head node.\n'
            "Give the address that `ray start --head` printed, or auto. For a Ray on this "
            "machine alone, put --ray last, with no address."
        ) from None
    except OSError as error:
        raise BiaslyError(
            f"No Ray answers at {address} ({error.strerror or error}).\n"
            "Check the address, or start one there with: ray start --head"
        ) from None
