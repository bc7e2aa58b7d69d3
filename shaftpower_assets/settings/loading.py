"""vessel.toml to settings, with mistakes named by file and key."""

import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from shaftpower_assets.errors import InputError
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.vessel import VesselSettings


def load_settings(*layers: tuple[str, bytes | dict[str, Any]]) -> VesselSettings:
    """Merge (file name, TOML or dict) pairs. The last is the vessel's own; the rest, defaults."""
    merged: dict[str, Any] = {}
    settings = VesselSettings()
    for name, content in layers:
        # A source describes one layout, so it is replaced whole and never blended with another.
        defaults = {key: s | {"inherited": True} for key, s in merged.pop("sources", {}).items()}
        merged = _merge(merged, _parse(name, content) if isinstance(content, bytes) else content)
        if isinstance(merged.setdefault("sources", {}), dict):
            merged["sources"] = defaults | merged["sources"]
        try:
            settings = VesselSettings.model_validate(merged)
        except ValidationError as error:
            faults = [_explain(fault) for fault in error.errors()]
            raise InputError(name, say("reading.all", parts=faults)) from None
    return settings


def _parse(name: str, content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(name, say("reading.toml_encoding")) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(name, say("reading.toml_syntax", cause=str(error))) from None


def _merge(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    tables = (k for k in own if isinstance(own[k], dict) and isinstance(defaults.get(k), dict))
    return defaults | own | {key: _merge(defaults[key], own[key]) for key in tables}


def _explain(error: Mapping[str, Any]) -> Message:
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join(path)
    if error["type"] != "extra_forbidden":
        raised = error.get("ctx", {}).get("error")  # by a validator of ours
        return say("reading.bad_setting", key=key, cause=raised.args[0] if raised else error["msg"])
    section: type[BaseModel] = VesselSettings
    for part in path[:-1]:
        if field := section.model_fields.get(part):
            section = next(_sections_in(field.annotation), section)
    # The right key in the wrong table is as common as a misspelling.
    homes = [known for known in _keys(VesselSettings) if known.split(".")[-1] == path[-1]]
    nearest = homes or get_close_matches(path[-1], section.model_fields, n=1, cutoff=0)
    return say("reading.unknown_setting", key=key, nearest=nearest[0])


def _sections_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _keys(section: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        for inner in _sections_in(field.annotation):
            named = "" if inner is field.annotation else "<name>."
            yield from _keys(inner, f"{prefix}{name}.{named}")
