"""Builds the commands that a command suggests, so that they keep the user's options."""

import shlex
from pathlib import Path
from typing import cast

import click
from click.core import ParameterSource


def command_line(name: str, table: Path, *more: str | Path) -> str:
    """`name` on `table`, with each option that it shares with the running command, then `more`.

    Another command's output is its own, so -o is kept only if the running command is suggested.
    """
    context = click.get_current_context()
    command = cast(click.Group, context.find_root().command).commands[name]
    accepted = {option.name for option in command.params}
    accepted -= set() if command is context.command else {"output"}
    words: list[object] = ["biasly", name, table]
    for option in context.command.params:
        key = option.name or ""
        is_given = context.get_parameter_source(key) is ParameterSource.COMMANDLINE
        if isinstance(option, click.Option) and is_given and key in accepted:
            for value in context.params[key] if option.multiple else [context.params[key]]:
                words += [option.opts[0]] if option.is_flag else [option.opts[0], value]
    return shlex.join(map(str, [*words, *more]))
