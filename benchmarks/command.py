"""Ends a benchmark with the message alone when its model or corpora are at fault."""

import sys
from collections.abc import Callable

from biasly.errors import BiaslyError


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except BiaslyError as error:
        sys.exit(str(error))
