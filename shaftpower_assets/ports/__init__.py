"""Ports by their UN/LOCODE: two letters for the country and three for the place."""

import re
from functools import cache
from pathlib import Path


def port_code(text: str) -> str | None:
    """The listed code that `text` spells, as `NLRTM` for `nl rtm` or `Rotterdam (NLRTM)`.

    A name is no code, even one of five letters such as `Cadiz`.
    """
    text = re.sub(r".*\((.+)\)$", r"\1", text.strip())
    code = re.sub(r"[\s/_-]", "", text)
    country, place = code.upper()[:2], code.upper()[2:]
    is_listed = len(place) == 3 and f" {place}" in _places().get(country, "")
    return country + place if is_listed and not code.istitle() else None


@cache
def _places() -> dict[str, str]:
    lines = Path(__file__).with_name("unlocode.txt").read_text("ascii").splitlines()
    return {line[:2]: line[2:] for line in lines if not line.startswith("#")}
