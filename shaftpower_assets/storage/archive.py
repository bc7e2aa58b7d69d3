"""A result as one file: a zip of Parquet tables, JSON and a model's arrays, with no pickle."""

import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, NamedTuple, get_type_hints

import pandas as pd
from pydantic import TypeAdapter

from shaftpower_assets.schemas.table import Table
from shaftpower_assets.storage.buffers import from_parquet, to_parquet

WHOLE = "table"  # the field's name, where the result is a table and nothing else


class _Codec(NamedTuple):
    suffix: str
    encode: Callable[[Any], bytes | memoryview]
    decode: Callable[[bytes], Any]


def pack(result: Any, schemas: Mapping[str, Table]) -> bytes:
    """A table, or a dataclass field by field. A table with a schema is validated first."""
    values = {WHOLE: result} if isinstance(result, pd.DataFrame) else vars(result)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, codec in _codecs(type(result), None).items():  # type: ignore[arg-type]
            if name in schemas:
                schemas[name].enforce(values[name])
            archive.writestr(zipfile.ZipInfo(name + codec.suffix), codec.encode(values[name]))
    return buffer.getvalue()


def unpack(content: bytes, kind: type, only: str | None = None) -> Any:
    """The result, or `only` one of its fields. Raises `ValueError` if it is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            codecs = _codecs(kind, only).items()
            values = {key: codec.decode(archive.read(key + codec.suffix)) for key, codec in codecs}
    except (zipfile.BadZipFile, KeyError, EOFError, RuntimeError) as error:
        raise ValueError(error) from None
    return values[only or WHOLE] if only or kind is pd.DataFrame else kind(**values)


@cache
def _codecs(kind: type, only: str | None) -> dict[str, _Codec]:
    hints = {WHOLE: kind} if kind is pd.DataFrame else get_type_hints(kind)
    return {name: _codec(hint) for name, hint in hints.items() if only in (None, name)}


def _codec(kind: Any) -> _Codec:
    if kind is pd.DataFrame:
        return _Codec(".parquet", to_parquet, from_parquet)
    if is_dataclass(kind) and hasattr(kind, "to_bytes") and hasattr(kind, "from_bytes"):
        return _Codec(".npz", kind.to_bytes, kind.from_bytes)
    # Within a list, because the setting that keeps NaN cannot be put on a dataclass.
    adapter = TypeAdapter(list[kind], config={"ser_json_inf_nan": "constants"})
    parse = adapter.validate_json
    return _Codec(".json", lambda value: adapter.dump_json([value]), lambda text: parse(text)[0])
