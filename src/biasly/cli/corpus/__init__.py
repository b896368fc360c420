"""`biasly corpus`"""

import click

from biasly.cli.corpus.collecting import crawl, import_tables, refresh, youtube
from biasly.cli.corpus.erasing import delete, expire, find, vacuum
from biasly.cli.corpus.labelling import annotators, invite, label, label_studio, rank, revoke
from biasly.cli.corpus.reporting import agreement, export, stats


class _UnsortedGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use


@click.group(
    cls=_UnsortedGroup,
    commands=[
        *(import_tables, crawl, youtube, refresh),
        *(invite, label, rank, label_studio, annotators, revoke),
        *(stats, agreement, export),
        *(find, delete, expire, vacuum),
    ],
    context_settings={"show_default": True},
)
def corpus() -> None:
    """Collect and label a corpus of your own."""
