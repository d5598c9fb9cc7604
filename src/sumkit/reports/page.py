"""A template becomes one HTML file that needs no network and runs no script but its own."""

import os
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sumkit import __version__
from sumkit.reports.direction import directed, direction

CHART_SCRIPTS = ("vendor/chart.umd.min.js", "charts.js")
_SAYS_NOTHING = re.compile(
    r"(?i)(train(ing)?|test|val(id(ation)?)?|dev|data(set)?)([-_\d]+(of-\d+)?)?(\..*)?"
)


def render_page(template: str, *, title: str, scripts: Sequence[str] = (), **context: Any) -> str:
    """Render a feature's template, such as auditing/page.html. `scripts` names files of assets/."""
    style, sources = _asset("page.css"), [_asset(name) for name in scripts]
    allowed_scripts = " ".join(map(_fingerprint, sources)) or "'none'"
    policy = (
        f"default-src 'none'; style-src {_fingerprint(style)}; script-src {allowed_scripts}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(context, title=title, style=style, scripts=sources, policy=policy, version=__version__)


def data_name(name: str) -> str:
    """A dataset's name for a page, which is shared and so shows no local path: "cnndm/test.parquet"."""
    path = Path(name)
    if not (path.is_absolute() or os.path.lexists(path.parts[0] if path.parts else name)):
        return name  # a hub's name, or data from Python
    path = Path(os.path.abspath(path))  # noqa: PTH100 (A link keeps the name that it was given.)
    if not _SAYS_NOTHING.fullmatch(path.name):
        return path.name
    folder = next(
        (parent for parent in path.parents if not _SAYS_NOTHING.fullmatch(parent.name)), path.parent
    )
    return path.name if folder == Path.home() or not folder.name else f"{folder.name}/{path.name}"


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("sumkit.reports"), PackageLoader("sumkit", ".")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"direction": direction, "directed": directed}
    return environment


def _asset(name: str) -> Markup:
    return Markup(files("sumkit.reports").joinpath("assets", name).read_text("utf-8"))


def _fingerprint(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
