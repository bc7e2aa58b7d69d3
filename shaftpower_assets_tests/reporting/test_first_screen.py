"""What holds for every ship's page, on simulated ships with fuel, a charter and a size."""

import re
from html.parser import HTMLParser
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import shaftpower_assets as sp
from shaftpower_assets.messages import Message
from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.performance.sisters import service_curves
from shaftpower_assets.reporting.figures.gallery import Gallery
from shaftpower_assets.reporting.fleet_report import FleetShip, render_fleet
from shaftpower_assets.reporting.parts.waterfall import voyage_cost_part
from shaftpower_assets.reporting.vessel_report import SECTIONS, build_parts, reads, render_vessel
from shaftpower_assets.simulation.files import write_ship
from shaftpower_assets.simulation.ship import simulate
from shaftpower_assets_tests.reporting.ships import read_csv


def untidy_noon_reports(folder):
    """Leave the crew's reports alone, with days missing and cells blank, as real ones have."""
    for file in folder.rglob("*.csv"):
        table = pd.read_csv(file, dtype=str, keep_default_na=False)
        if "noon" in str(file.relative_to(folder)):
            is_blank = np.random.default_rng(0).random(table.shape) < 0.02
            is_blank[:, :2] = False
            table.mask(is_blank, "").sample(frac=0.9, random_state=0).sort_index().to_csv(
                file, index=False
            )
        elif len(table) > 100:
            file.unlink()


@pytest.fixture(scope="module")
def ship_short_of_fuel(tmp_path_factory):
    """Voyage 2 has the main engine's fuel in a quarter of its reports, and voyage 3 in none."""
    folder = tmp_path_factory.mktemp("ship")
    write_ship(simulate(voyages=5, rows=4000), folder)
    reports = pd.read_csv(folder / "noon_reports.csv")
    is_blank = ((reports["voyage"] == 2) & (reports.index % 4 > 0)) | (reports["voyage"] == 3)
    reports.loc[is_blank, "ME VLSFO"] = np.nan
    reports.to_csv(folder / "noon_reports.csv", index=False)
    return sp.analyse(folder)


@pytest.fixture(scope="module", params=["log", pytest.param("noon", marks=pytest.mark.slow)])
def ship(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ship")
    write_ship(simulate(voyages=5 if request.param == "log" else 24, rows=4000), folder)
    if request.param == "noon":
        untidy_noon_reports(folder)
    return sp.analyse(folder)


@pytest.fixture(scope="module")
def parts(ship, figure_cache):
    return build_parts(ship._results, ship.analyses, Gallery(figure_cache, "Simulated"))


@pytest.fixture(scope="module")
def report(ship, figure_cache):
    return render_vessel(ship._results, figure_cache, ship.analyses)


@pytest.fixture(scope="module")
def fleet(report):
    return render_fleet([FleetShip("ship", "ship", "fresh", "", report.summary)], [])


def numbers_in(value):
    if isinstance(value, Message):
        value = value.values
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in numbers_in(item)]
    return [value] if type(value) in (int, float) and np.isfinite(value) else []


def cells_of(files, names):
    tables = [read_csv(files, name).select_dtypes("number") for name in names]
    return np.abs(np.concatenate([table.to_numpy(float).ravel() for table in tables]))


def test_each_figure_in_a_card_or_headline_is_a_cell_of_its_sections_tables(
    ship, parts, report, fleet
):
    checked, strays = 0, []
    for section in SECTIONS:
        part = parts[section.name]
        if not part.shown:
            continue
        names = [
            *part.tables,
            *(t.name for n in reads(section) if n in ANALYSES for t in ANALYSES[n].tables.values()),
        ]
        cells = np.r_[cells_of(report.files, names), cells_of(fleet, ["fleet.csv"])]
        said = [part.finding, *(text for card in part.cards for text in (card.figure, card.text))]
        said += [action.reason for action in part.actions]
        assert all(isinstance(one, Message) or not re.search(r"\d", one) for one in said)
        for message in said:
            figures = numbers_in(message)
            checked += len(figures)
            strays += [
                (message.code, figure)
                for figure in figures
                if not np.isclose(cells, abs(figure), rtol=1e-6, atol=1e-6).any()
            ]
    assert strays == []
    assert checked > 30


def test_one_name_has_one_value(ship, report, fleet):
    row, months = read_csv(fleet, "fleet.csv").iloc[0], ship.tables["months.csv"]
    latest = (table["speed_loss_pct"].dropna().iloc[-1] for table in (ship.hull, months))
    assert list(latest) == pytest.approx([row["speed_loss_pct"]] * 2, abs=1e-6)
    for amount in ("distance_nm", "total_fuel_t", "co2_t", "total_fuel_cost"):
        sums = [ship.tables[f"{name}.csv"][amount].sum() for name in ("days", "voyages", "months")]
        assert sums == pytest.approx([sums[0]] * 3)
    voyages = ship.tables["voyages.csv"]
    assert row["voyages"] == (voyages["voyage"] != "").sum()


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("voyage", "voyages voyage_cost voyage_excess voyage_bridge"),
        ("voyage", "voyages charter_performance voyage_bridge"),
        ("time", "daily_checks charter_days sfoc"),
    ],
)
def test_tables_of_the_same_things_agree_on_each_column_that_they_share(
    ship, ship_short_of_fuel, key, names
):
    assert "estimated" in set(ship_short_of_fuel.voyage_cost["fuel_basis"])
    assert_agreement(ship, key, names)
    assert_agreement(ship_short_of_fuel, key, names)


def assert_agreement(ship, key, names):
    tables = []
    for name in names.split():
        table = ship.tables[f"{name}.csv"]
        if "line" in table:
            table = table[table["line"] == "measured"]
        tables.append(table.drop_duplicates(key, keep=False).set_index(key).select_dtypes("number"))
    assert all(map(len, tables))
    for pair in combinations(tables, 2):
        one, other = pair[0].align(pair[1], join="inner")
        differs = ((one - other).abs() > 1e-6) | (one.isna() != other.isna())
        assert differs.columns[differs.any()].tolist() == []


def test_a_voyage_with_little_reported_fuel_is_costed_and_shown_on_an_estimate(ship_short_of_fuel):
    ship = ship_short_of_fuel
    lines = ship.voyage_cost.set_index(["line", "voyage"])
    measured = lines.loc["measured"]
    assert measured.index[measured["fuel_basis"] == "estimated"].tolist() == ["2", "3"]
    assert 0 < measured.loc["2", "fuel_t"] < measured.loc["2", "costed_fuel_t"] / 2
    assert np.isnan(measured.loc["3", "fuel_t"])
    changes = lines.drop("measured", level="line")
    assert changes.loc[changes["fuel_basis"] == "estimated", "fuel_t"].isna().all()
    reported = lines[lines["fuel_basis"] == "reported"]
    np.testing.assert_allclose(reported["fuel_t"], reported["costed_fuel_t"])
    shown = voyage_cost_part(ship._results, ship.analyses["voyage_cost"]).shown
    (drawn,) = (one for one in shown["waterfalls"] if "Voyage 2:" in one.label)
    assert drawn.steps[-1].amounts[0] == f"{measured.loc['2', 'costed_fuel_t']:,.1f}"
    assert shown["lacks"] == []


class OpenText(HTMLParser):
    """The words of a page that no closed <details> holds."""

    def __init__(self):
        super().__init__()
        self.words, self.hidden = [], []

    def handle_starttag(self, tag, attributes):
        if tag in ("details", "style", "script"):
            self.hidden.append(("open", None) not in attributes)
        elif tag == "summary":
            self.was_hidden, self.hidden[-1] = self.hidden[-1], False

    def handle_endtag(self, tag):
        if tag in ("details", "style", "script"):
            self.hidden.pop()
        elif tag == "summary":
            self.hidden[-1] = self.was_hidden

    def handle_data(self, text):
        self.words += [] if any(self.hidden) else text.split()


def test_the_page_has_at_most_1500_words_in_the_open(report):
    (reader := OpenText()).feed(report.files["report.html"].decode())
    assert 300 < len(reader.words) <= 1500
    assert not re.search(r"`|\b(nan|NaN|None|[Ss]he|[Hh]er)\b", " ".join(reader.words))


def test_each_decision_has_a_card(parts):
    carded = {name for name, part in parts.items() if part.cards}
    assert {"hull", "cost", "chartering", "charter", "carbon"} <= carded


def test_a_sisters_tonnes_are_its_power_at_the_sfoc_that_its_reports_show(ship):
    days = ship.tables["days.csv"].query("steaming_h > 23")
    days = days.dropna(subset=["fuel_t_per_day", "shaft_power_kw"])
    t_per_kw = days["fuel_t_per_day"].sum() / days["shaft_power_kw"].sum()
    points = service_curves(ship._results).points
    usual = points["hours"].index(max(points["hours"]))
    expected_t = t_per_kw * points["power_kw"][usual]
    assert points["fuel_t_per_day"][usual] == pytest.approx(expected_t, rel=0.02)
