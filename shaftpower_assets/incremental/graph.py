"""The one table of steps, in the order in which they run. Each is an asset of the same name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from pkgutil import resolve_name
from typing import Literal

from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.schemas import models, rows
from shaftpower_assets.schemas.reports import FLEET_TABLES
from shaftpower_assets.schemas.table import Table

SHARED_INBOX = "shared_inbox"
VESSEL_INBOX = "vessel_inbox"
RAW_REPORTS = "raw_reports"
VALIDATED_REPORTS = "validated_reports"
ENGINEERED_FEATURES = "engineered_features"
TUNED_MODELS = "tuned_models"
SHAP_VALUES = "shap_values"
VOYAGE_RANKS = "voyage_rank_table"
VESSEL_MODEL = "vessel_model"
VESSEL_SHAP = "vessel_shap_values"
VESSEL_RANKS = "vessel_rank_table"
VESSEL_REPORT = "vessel_report"
FLEET_REPORT = "fleet_report"

Stage = Literal["shared", "inbox", "voyage", "vessel", "fleet"]


@dataclass(frozen=True)
class Step:
    name: str
    stage: Stage
    description: str
    inputs: tuple[str, ...] = ()  # the steps whose results it reads
    result: str = ""  # the stored result's type, as module:class. Not imported until it is needed
    tables: Mapping[str, Table] = field(default_factory=dict)  # by the result's field
    version: int = 1  # raise it when a change to the code changes the result, to rebuild from here

    @property
    def result_type(self) -> type:
        if analysis := ANALYSES.get(self.name):
            return analysis.result_type
        return resolve_name(_TABLE if self.result == _TABLE else f"shaftpower_assets.{self.result}")


_TABLE = "pandas:DataFrame"
_FIT = (
    "models.fit:Fit",
    {"metrics": models.METRICS, "search": models.SEARCH, "held_out": models.HELD_OUT},
)
_RANKS = "steps.voyage:Ranks", {"features": models.FEATURE_RANKS, "factors": models.FACTOR_RANKS}

_STEPS = (
    Step(SHARED_INBOX, "shared", "The files at the top of the inbox, split between their ships."),
    Step(VESSEL_INBOX, "inbox", "A vessel's files, read and split into voyages.", (SHARED_INBOX,)),
    Step(
        RAW_REPORTS,
        "voyage",
        "A row for each time reported, in one vocabulary, with logs and noon reports joined.",
        (VESSEL_INBOX,),
        _TABLE,
        {"table": rows.RAW_REPORTS},
        version=2,
    ),
    Step(
        VALIDATED_REPORTS,
        "voyage",
        "The rows with bad values set aside, and fast logs averaged into blocks.",
        (RAW_REPORTS,),
        "intake.quality.validation:Validated",
        {
            "rows": rows.VALIDATED_REPORTS,
            "findings": rows.VOYAGE_FINDINGS,
            "accounting": rows.VOYAGE_ACCOUNTING,
        },
    ),
    Step(
        ENGINEERED_FEATURES,
        "voyage",
        "A row for each period of sailing that the method accepts, with its predictors.",
        (VALIDATED_REPORTS,),
        "features.engineering:Engineered",
        {"table": rows.ENGINEERED_FEATURES, "accounting": rows.VOYAGE_ACCOUNTING},
    ),
    Step(
        TUNED_MODELS,
        "voyage",
        "The voyage's own model, with its search and scores, or the reason why it has none.",
        (ENGINEERED_FEATURES,),
        *_FIT,
        version=3,
    ),
    Step(
        SHAP_VALUES,
        "voyage",
        "For every row of the voyage, each predictor's share of the prediction, in kW.",
        (TUNED_MODELS, ENGINEERED_FEATURES),
        _TABLE,
        {"table": models.SHAP_VALUES},
    ),
    Step(
        VOYAGE_RANKS,
        "voyage",
        "A row for each feature and each factor, ranked by mean |SHAP| in the voyage's own model.",
        (SHAP_VALUES, ENGINEERED_FEATURES),
        *_RANKS,
    ),
    Step(
        VESSEL_MODEL,
        "vessel",
        "One model of all the vessel's voyages, scored on voyages that it had not seen.",
        (ENGINEERED_FEATURES,),
        *_FIT,
        version=3,
    ),
    Step(
        VESSEL_SHAP,
        "vessel",
        "For every row of every voyage, each predictor's kW in the vessel's model.",
        (VESSEL_MODEL,),
        "steps.vessel:Attributions",
        {"shap": models.SHAP_VALUES, "blocks": models.SHAP_BLOCKS},
    ),
    Step(
        VESSEL_RANKS,
        "vessel",
        "The ranks of every voyage, by its own model and by the vessel's, and of the whole record.",
        (VESSEL_SHAP, VOYAGE_RANKS),
        *_RANKS,
    ),
    *(
        Step(
            analysis.name,
            "vessel",
            analysis.description,
            (VESSEL_INBOX, VESSEL_RANKS, *analysis.after),
            tables=analysis.tables,
            version=analysis.version,
        )
        for analysis in ANALYSES.values()
    ),
    Step(
        VESSEL_REPORT,
        "vessel",
        "The vessel's page, its tables as CSV files and as one workbook, and its figures.",
        (VESSEL_INBOX, VESSEL_RANKS, *ANALYSES),
        "reporting.summary:VesselSummary",
    ),
    Step(
        FLEET_REPORT,
        "fleet",
        "A row for each ship, those that need attention first; and sisters, ranked.",
        (VESSEL_REPORT,),
    ),
)
STEPS = {step.name: step for step in _STEPS}
ORDER = list(STEPS)
VOYAGE_STEPS = tuple(name for name, step in STEPS.items() if step.stage == "voyage")
VESSEL_STEPS = tuple(name for name, step in STEPS.items() if step.stage == "vessel")
# Each step's version with those of all the steps before it. Versions only rise, so a sum will do.
CODE_VERSIONS = dict(zip(STEPS, accumulate(step.version for step in _STEPS), strict=True))
# The report publishes every table but these.
TABLES_OF_OTHER_STEPS = {
    *(table.name for table in FLEET_TABLES),
    *(table.name for name in (VESSEL_RANKS, *ANALYSES) for table in STEPS[name].tables.values()),
}
