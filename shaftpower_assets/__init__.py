"""Predict a ship's shaft power and rank what drove it on each voyage."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shaftpower_assets.attribution.explanation import explain

__version__ = "0.1.0"
__all__ = ["explain"]


def __getattr__(name: str) -> Any:
    # Imported on first use: numba and shap would cost every command a second or more.
    if name == "explain":
        from shaftpower_assets.attribution.explanation import explain

        return explain
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
