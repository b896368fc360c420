import json
import re
import time
from contextlib import closing

import httpx
import pytest
from sqlalchemy import func, select, table

from biasly.corpus.store.database import Corpus
from tests.corpus.sites import serving


@pytest.fixture(autouse=True)
def _isolated(_in_scratch_folder, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BIASLY_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("BIASLY_DB", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def corpus(new_database, monkeypatch):
    """The one that commands use too."""
    monkeypatch.setenv("BIASLY_DB", place := new_database())
    with closing(Corpus(place, create=True)) as corpus:
        yield corpus


@pytest.fixture(name="count")
def count_rows(corpus):
    def count_rows(name):
        with corpus.reading() as connection:
            return connection.scalar(select(func.count()).select_from(table(name)))

    return count_rows


@pytest.fixture
def run(biasly):
    """A corpus command that must succeed."""

    def run(*arguments):
        result = biasly("corpus", *arguments)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def exported(run, tmp_path):
    def exported(*flags):
        run("export", "-o", tmp_path / "all.json", "--min-judgements", 0, *flags)
        return json.loads((tmp_path / "all.json").read_text())

    return exported


@pytest.fixture
def run_process(start):
    """A corpus command in a process of its own, as Scrapy needs: its status and all it output."""

    def run_process(*arguments):
        process = start("corpus", *map(str, arguments), text=True)
        output = "".join(process.communicate(timeout=120))
        assert "Traceback" not in output
        return process.returncode, output

    return run_process


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def labelling(start, run):
    """Start the labelling page, and give each name's link."""

    def labelling(*names, flags=()):
        process = start("corpus", "label", "--port", "0", *flags, text=True)
        url = re.search(r"http\S+", process.stderr.readline())[0]
        links = [line.split("\t")[1] for line in run("invite", "--url", url, *names).splitlines()]
        for _ in range(600):
            try:
                httpx.get(url)
                return links
            except httpx.ConnectError:
                time.sleep(0.05)
        pytest.fail("The labelling page did not start.")

    return labelling
