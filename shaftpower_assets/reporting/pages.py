"""The templates, with escaping on."""

from base64 import b64encode
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from shaftpower_assets import __version__
from shaftpower_assets.messages import formats
from shaftpower_assets.reporting.notices import STALE_AFTER


def _prose(rewrite: Callable[[str], str]) -> Callable[[object], Markup]:
    """A filter for sentences. Several may follow each other, and the text is escaped once."""
    return lambda text: Markup(
        rewrite(str(text) if isinstance(text, Markup) else formats.as_html(str(text)))
    )


def _data_uri(picture: bytes) -> Markup:
    """Base64 has nothing to escape, and it is most of a page."""
    kind = "svg+xml" if picture.startswith(b"<svg") else "png"
    return Markup(f"data:image/{kind};base64,{b64encode(picture).decode()}")


_ENVIRONMENT = Environment(
    loader=PackageLoader("shaftpower_assets.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
)
for name in ("number", "signed", "roughly", "day", "listing", "heading"):
    _ENVIRONMENT.filters[name] = getattr(formats, name)
for name in ("with_days", "unbroken", "sentence"):
    _ENVIRONMENT.filters[name] = _prose(getattr(formats, name))
_ENVIRONMENT.filters.update(count_of=formats.count, data_uri=_data_uri)
_ENVIRONMENT.tests["known"] = lambda value: not formats.is_missing(value)
_ENVIRONMENT.globals.update(version=__version__, stale_after_days=STALE_AFTER.days)


def render_page(template: str, **context: object) -> bytes:
    return _ENVIRONMENT.get_template(template).render(context).encode()
