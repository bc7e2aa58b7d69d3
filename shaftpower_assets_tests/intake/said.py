"""What a reader said, as codes and values."""

from contextlib import contextmanager

import pytest
from pydantic_core import to_jsonable_python

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.opening import OpenFile
from shaftpower_assets.intake.parsing import parse
from shaftpower_assets.settings.loading import load_settings


def parsed(content, toml=""):
    """One file's typed rows, with its findings and notes."""
    sources = load_settings(("vessel.toml", toml.encode())).sources
    content = content.encode() if isinstance(content, str) else content
    return parse(Inspection(OpenFile(content, "log.csv", sources)))


def said(*messages):
    """Each code in these messages, nested ones too, with the values that it first has."""
    found = {}

    def walk(value):
        if isinstance(value, dict):
            found.setdefault(value["code"], value["values"])
            value = list(value["values"].values())
        for part in value if isinstance(value, list) else ():
            walk(part)

    for message in messages:
        str(message)  # its template must fit its values
        walk(to_jsonable_python(message))
    return found


def refusal(inbox, name):
    """What the file was refused for; nothing if it was read."""
    refusals = inbox.read().refusals + inbox.shared.refusals
    return said(*(refusal.message for refusal in refusals if refusal.file == name))


def notes(inbox):
    return said(*(note for file in inbox.read().files for note in file.contents.notes))


@contextmanager
def refused(code, **values):
    """Expect an error that has this code, with at least these values."""
    with pytest.raises(ShaftpowerError) as error:
        yield
    assert said(error.value.message)[code].items() >= values.items()
