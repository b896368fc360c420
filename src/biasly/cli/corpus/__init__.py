"""`biasly corpus`"""

import click

from biasly.cli.corpus.collecting import crawl, import_tables, refresh, youtube
from biasly.cli.corpus.erasing import delete, expire, find, vacuum
from biasly.cli.corpus.labelling import annotators, invite, label, label_studio, rank, revoke
from biasly.cli.corpus.measuring import agreement, export, stats


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrderOfUse,
    commands=[
        *(import_tables, crawl, youtube, refresh),
        *(invite, label, rank, label_studio, annotators, revoke),
        *(stats, agreement, export),
        *(find, delete, expire, vacuum),
    ],
)
def corpus() -> None:
    """Collect and label a corpus of your own."""
