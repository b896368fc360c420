"""The `biasly` command. Its modules import heavy libraries only inside their commands."""

import click

from biasly.cli.adapt import adapt
from biasly.cli.check import check
from biasly.cli.corpus import corpus
from biasly.cli.evaluate import evaluate
from biasly.cli.exits import ErrorHandlingGroup
from biasly.cli.lab import lab
from biasly.cli.redact import redact
from biasly.cli.report import report
from biasly.cli.review import review
from biasly.cli.sample import sample
from biasly.cli.scan import scan
from biasly.cli.serve import serve


@click.group(
    "biasly",
    cls=ErrorHandlingGroup,
    commands=[check, redact, scan, report, sample, evaluate, adapt, serve, review, corpus, lab],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="biasly", message="biasly %(version)s")
def main() -> None:
    """Find racist, sexist and abusive language, on your own machine."""
