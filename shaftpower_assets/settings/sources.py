"""How a vessel's files are read."""

from shaftpower_assets.settings.section import Section


class Source(Section):
    """One kind of file, such as the sensor log or the noon reports."""


class EventSource(Section):
    """The maintenance log."""
