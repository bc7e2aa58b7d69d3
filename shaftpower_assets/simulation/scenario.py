"""What happens to a simulated ship over its record."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    """The default is the demo's ship: it fouls slowly, and is cleaned once in 16 months.

    The last three fields look like fouling without being so. Each begins on `change_day`.
    """

    fouling_per_year: float = 0.22  # growth of hull friction, as a share of the clean hull's
    cleaning_every_days: float | None = 300
    shallow_water: bool = False  # the ship moves to a trade in 15 to 30 m of water
    stormy_season: bool = False
    log_drift_pct_per_year: float = 0.0  # negative reads slow, as a fouled ship would
    change_day: float = 270
