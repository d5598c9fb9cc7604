"""A template becomes one HTML file that needs no network and runs no script but its own."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sumkit import __version__

CHART_SCRIPTS = ("vendor/chart.umd.min.js", "charts.js")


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


@cache
def _environment() -> Environment:
    loader = ChoiceLoader([PackageLoader("sumkit.reports"), PackageLoader("sumkit", ".")])
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def _asset(name: str) -> Markup:
    return Markup(files("sumkit.reports").joinpath("assets", name).read_text("utf-8"))


def _fingerprint(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
