"""Short, stable hashes of plain values."""

import hashlib
import json

from pydantic_core import to_jsonable_python


def fingerprint(*parts: object) -> str:
    """Hash JSON-like values and settings. Equal values give equal hashes on every machine."""
    text = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]
