"""`biasly corpus`"""

import click

from biasly.cli.corpus.collecting import crawl, import_tables, youtube
from biasly.cli.corpus.erasing import delete, find
from biasly.cli.corpus.labelling import annotators, invite, label, rank, revoke, turk
from biasly.cli.corpus.measuring import agreement, export, stats


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrderOfUse,
    commands=[
        *(import_tables, crawl, youtube),
        *(invite, label, rank, turk, annotators, revoke),
        *(stats, agreement, export),
        *(find, delete),
    ],
)
def corpus() -> None:
    """Collect and label a corpus of your own."""
