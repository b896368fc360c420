"""Renders a package's Jinja template, escaping every value."""

from collections.abc import Callable, Mapping
from typing import Any

import jinja2


def render_template(
    package: str,
    filters: Mapping[str, Callable[..., str]],
    name: str = "page.html",
    /,
    **values: Any,
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(name, "") for name in (package, "biasly.pages")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, **filters}
    return environment.get_template(name).render(**values)
