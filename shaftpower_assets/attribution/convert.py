"""Turn a fitted model of any of the four libraries into a `TreeEnsemble`, or say why not."""

from importlib import import_module
from types import ModuleType
from typing import Any

from shaftpower_assets.attribution.trees import TreeEnsemble
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say

# scikit-learn is last because the others' wrappers inherit from it.
_LIBRARIES = ("xgboost", "lightgbm", "catboost", "sklearn")


class UnsupportedInput(ShaftpowerError, ValueError):
    """Something that `explain` was given, and cannot explain exactly."""


class UnsupportedModel(UnsupportedInput):
    def __init__(self, model: object, code: str, **values: object) -> None:
        super().__init__(say(code, model=type(model).__name__, **values))


def to_ensemble(model: Any) -> TreeEnsemble:
    """An ensemble that predicts what `model.predict` does, or `UnsupportedModel` saying why not.

    Features that the model has no names for are called "0", "1" and so on.
    """
    ensemble, *others = library_of(model).convert(model)
    if others:
        raise UnsupportedModel(model, "explain.zero_missing")
    return ensemble


def library_of(model: Any) -> ModuleType:
    """The module of `libraries` that has `convert` and `predict` for this model.

    `convert` gives ensembles that add up to the model: one for each rule for missing values.
    """
    if "ClassifierMixin" in (kind.__name__ for kind in type(model).__mro__):
        raise UnsupportedModel(model, "explain.classifier")
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for library in _LIBRARIES:
        if library in packages:
            return import_module(f"{__package__}.libraries.{library}_trees")
    raise UnsupportedModel(model, "explain.not_a_model")
