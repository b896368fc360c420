"""The flags that say where a table holds a user's own labels, and what they mean."""

import click

from biasly.cli.options import Command

_OPTIONS = [
    click.option("--label-column", metavar="COLUMN", help="The column that holds your labels."),
    click.option(
        "--label",
        metavar="LABEL",
        type=str.lower,
        help="Which of the model's labels yours are about. "
        "The default is the column's name, or hate.",
    ),
    click.option(
        "--positive",
        metavar="VALUE",
        multiple=True,
        help="A value of yours that means yes, so that all others mean no. Repeatable.",
    ),
]


def label_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
