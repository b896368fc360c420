"""Refuses a flag that is given twice. Click would silently keep the last value."""

from collections import Counter

import click


def refuse_repeated_flags(command: click.Command, arguments: list[str]) -> None:
    """Check the arguments of `command`, and then those of the subcommand that they name."""
    context = click.Context(command, resilient_parsing=True)  # other errors are reported later
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
        if count > 1 and not option.multiple and not is_switch:
            name = " or ".join([max(option.opts, key=len), *option.secondary_opts])
            raise click.UsageError(f"{name} is given {count} times. Give it once.")
    if rest and isinstance(command, click.Group) and rest[0] in command.commands:
        refuse_repeated_flags(command.commands[rest[0]], rest[1:])
