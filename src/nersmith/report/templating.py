"""Pages from the templates, with every value escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nersmith.files import replacing
from nersmith.report.tables import percent

_ENVIRONMENT = Environment(
    loader=PackageLoader("nersmith.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"percent": percent, "number": "{:,}".format}


def render(template: str, **context: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(context)


def write_page(template: str, path: Path, **context: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(render(template, **context), encoding="utf-8", errors="replace")
