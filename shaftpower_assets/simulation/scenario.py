"""What happens to a simulated ship over its record."""

from dataclasses import dataclass, field
from typing import Literal

from shaftpower_assets.simulation.route import ASIA, Service

Held = Literal["rpm", "power", "speed"]


@dataclass(frozen=True)
class Scenario:
    """The default ship holds its rpm, fouls, and is cleaned once in 16 months.

    The fields from `shallow_water` on look like fouling without being so. Each begins on
    `change_day`.
    """

    service: Service = field(default=ASIA, hash=False)  # the ports, and the first day
    holds: Held = "rpm"  # what stays steady between two orders, whatever the weather
    fouling_per_year: float = 0.22  # growth of hull friction, as a share of the clean hull's
    cleaning_every_days: float | None = 300
    # Of the fouling since the cleaning before. Real cleanings of foul hulls won about a third.
    cleaning_removes: float = 0.35
    # Scales the errors that last for weeks. At 1 they are worth 0.6 points of speed in the log,
    # and 2 in noon reports, as on real container ships.
    lasting_errors: float = 1.0
    shallow_water: bool = False  # the ship moves to a trade in 15 to 30 m of water
    stormy_season: bool = False
    log_drift_pct_per_year: float = 0.0  # negative reads slow, as a fouled ship would
    meter_gain: float = 1.0  # the power meter steps by this factor: 1.341 is kW to hp
    meter_step_is_logged: bool = False  # as a sensor_calibration among the events
    # If given, the noon reports have the crew's current instead of the speed log, and the crew
    # adds a following current of this size that the ship does not feel.
    false_current_kn: float | None = None
    change_day: float = 270
