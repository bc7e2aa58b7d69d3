"""However a crew lays three reports out, they are the same three rows."""

import csv
import io
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from shaftpower_assets.errors import InputError
from shaftpower_assets_tests.intake.inbox import read_text, same, stamps, workbook_bytes
from shaftpower_assets_tests.intake.said import refused

DAYS = [datetime(2024, 3, day, 12) for day in (13, 14, 15)]
SPEEDS, POWERS = [11.0, 11.1, 11.2], [7000, 7100, 7200]
REPORTS = list(zip(DAYS, SPEEDS, POWERS, strict=True))


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def reading(rows, toml=""):
        content = as_csv(rows, ";") if request.param == "csv" else workbook_bytes(a=rows)
        return read_text(tmp_path, content, toml)

    return reading


def assert_reports(rows, **more):
    assert stamps(rows) == list(map(str, DAYS))
    assert rows["speed_over_ground_kn"].tolist() == same(SPEEDS)
    assert rows["shaft_power_kw"].tolist() == same(POWERS)
    assert set(rows["problem"]) == {""}
    for name, value in more.items():
        assert rows[name].tolist() == same([value] * 3), name


@pytest.mark.parametrize(
    "header",
    [
        ["Date|Speed||Shaft power|Draft|", "|Ordered|Actual||Fwd|Aft"],
        ["|Speed|||Draft|", "Date|Ordered|Actual|Shaft power|Fwd|Aft"],
        ["Date|Speed|Speed|Shaft power|Draft|Draft", "|CP|Observed||F|A"],
        ["Date|Speed (kn)||Power|Draught (m)|", "|Instructed|Made good|kW|Forward|Aft"],
        ["Date|Speed||Shaft power|Draft|", "|Ordered|Average||Fwd|Aft", "UTC|kn|kn|kW|m|m"],
        [
            "General|Charter party|Navigation|Main engine|Condition|",
            "Date|Speed|Speed|Power|Draft fwd|Draft aft",
        ],
        ["|Deck|||Stability|", "|Speed||Shaft|Draft|", "Date|Ordered|GPS|power|Fore|Aft"],
        ["Date|Speed (ordered)|Speed (actual)|Shaft power|Draft (fwd)|Draft (aft)"],
        ["Date|Speed|Actual speed|Avg. shaft power|Fwd draft|Aft draft"],
        ["Date|Speed||Shaft power|Draft|", "|||-||", "|Ordered|Actual||Fwd|Aft"],
        ["Date|Speed||Shaft power|Draft|", "|||||", "|Ordered|Actual||Fwd|Aft"],
        ["Date|Speed||Shaft power|Draft|", "Voyage|12||||", "|Ordered|Actual||Fwd|Aft"],
        ["Details|Values||||", "Date|Hours|Speed|Shaft power|Draft fwd|Draft aft"],
    ],
)
def test_headers_of_several_rows_name_each_column_by_its_path(read, header):
    body = [[day, 13, speed, power, 6, 9] for day, speed, power in REPORTS]
    rows = read([["MV Example: noon log"], [], *(line.split("|") for line in header), *body])
    assert_reports(rows, draft_fore_m=6, draft_aft_m=9)


@pytest.mark.parametrize("first", [0, 1])
def test_numbers_along_the_top_and_the_side_are_no_values(read, first):
    rows = [["Noon log"], ["Date", "SOG", "Power", "Draft", ""], ["", "", "", "Fore", "Aft"]]
    rows += [[*report, 6, 9] for report in REPORTS]
    numbered = [["", *range(first, first + 5)], *([n, *row] for n, row in enumerate(rows, first))]
    assert_reports(read(numbered), draft_fore_m=6, draft_aft_m=9)


def test_a_position_and_hours_under_groups(read):
    header = [
        "Date|SOG|Power|Position at noon||||||Hours of operation||",
        "|||Latitude|||Longitude|||Whole day|Full speed|Shift",
        "|||Degree|Minute|N/S|Degree|Minute|E/W|||",
    ]
    body = [[*report, 12, 30, "S", 20, 15, "E", 24, 19.5, 4.5] for report in REPORTS]
    rows = read([*(line.split("|") for line in header), *body])
    assert_reports(rows, latitude_deg=-12.5, longitude_deg=20.25, report_h=24, period_h=19.5)


def test_groups_tell_equal_names_apart(read):
    header = [
        "Date|Ship|Shaft power|Wind||Main engine||Boiler",
        "|Speed||Speed [kn]|From|HFO|MGO|MGO",
    ]
    body = [[*report, 20, "NE", 20, 1, 0.5] for report in REPORTS]
    rows = read([*(line.split("|") for line in header), *body])
    assert_reports(rows, wind_speed_ms=10.289, wind_from_deg=45, fuel_t=21, boiler_fuel_t=0.5)


def test_merged_cells_end_a_group_where_blanks_would_not(tmp_path):
    top = [["", "", "", "ME cons", "", ""], ["Date", "SOG", "Power", "HFO", "MGO", "Total fuel"]]
    content = workbook_bytes(["D1:E1"], a=top + [[*report, 20, 1, 24] for report in REPORTS])
    assert_reports(read_text(tmp_path, content), fuel_t=21, total_fuel_t=24)


def test_one_name_under_two_unknown_groups_is_a_question(read):
    top = [["", "This leg", "Whole trip", ""], ["Date", "Speed", "Speed", "Power"]]
    rows = top + [[day, speed, 9, power] for day, speed, power in REPORTS]
    with refused("questions.rival", other="Whole trip / Speed"):
        read(rows)
    assert_reports(read(rows, 'sources.a.columns.speed_over_ground_kn = "This leg / Speed"'))


def test_settings_may_name_a_column_without_its_group(read):
    rows = [["", "Bridge", "Engine", "Spare"], ["Date", "V", "P", "P"], *([*r, 1] for r in REPORTS)]
    columns = 'speed_over_ground_kn = "V"\nshaft_power_kw = "P"'
    assert_reports(read(rows, f"[sources.a.columns]\n{columns}"))


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["Item", "Day 1", "Day 2", "Day 3"],
            ["Date", *DAYS],
            ["Speed", *SPEEDS],
            ["Power", *POWERS],
        ],
        [["Date", *DAYS], ["Speed", *SPEEDS], [], ["Shaft power", *POWERS], ["Remarks", "ok"]],
        [["Abstract"], ["", *DAYS], ["SOG", *SPEEDS], ["Shaft power", *POWERS]],
        [["Date", "UTC", *DAYS], ["Speed", "kn", *SPEEDS], ["Power", "MW", 7, 7.1, 7.2]],
        [
            ["Date", "", *DAYS],
            ["Speed", "Ordered", 13, 13, 13],
            ["", "Actual", *SPEEDS],
            ["Shaft power", "", *POWERS],
        ],
        [[1, "Date", *DAYS], [2, "Speed", *SPEEDS], [3, "Shaft power", *POWERS]],
    ],
)
def test_a_day_to_a_column(read, rows):
    assert_reports(read(rows))


FORMS = [
    lambda d, v, p: [["Noon report"], ["Date", d], ["Speed", v, "kn"], ["Shaft power", p, "kW"]],
    lambda d, v, p: [["Date:", d], ["Speed (kn):", v], ["Master:", "A. N."], ["Power:", f"{p} kW"]],
    lambda d, v, p: [[f"Date: {d}"], [f"Avg speed: {v} kts"], [f"Shaft power: {p / 1000} MW"]],
    lambda d, v, p: [
        ["Vessel", "Example", "", "Voyage", "12A"],
        ["Date", f"{d:%d/%m/%Y}", "", "Time", "1200"],
        ["Speed", v, "", "Shaft power", p],
    ],
    lambda d, v, p: [["", "Date", "", d], ["", "SOG", "kn", v], ["", "Power", "kW", p]],
    lambda d, v, p: [
        ["Date", d], ["Ordered"], ["Speed", 13], ["Actual"], ["Speed", v], ["Power", p]
    ],
]  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_a_report_to_a_sheet(tmp_path, form):
    sheets = {f"{day:%d %b}": form(day, *rest) for day, *rest in REPORTS}
    assert_reports(read_text(tmp_path, workbook_bytes(**sheets, notes=[["Read me"]])))


@pytest.mark.parametrize("form", FORMS)
def test_reports_one_below_the_other(read, form):
    assert_reports(read([row for report in REPORTS for row in (*form(*report), [])]))


@pytest.mark.parametrize("form", FORMS)
def test_a_report_to_a_file(inbox, form):
    for number, report in enumerate(REPORTS):
        rows = form(*report)
        inbox.put(f"ship/{number}", workbook_bytes(a=rows) if number % 2 else as_csv(rows))
    assert not inbox.refusals()
    assert_reports(inbox.rows().assign(problem=""))


def test_a_full_form_with_sections_and_a_table_of_fuel(tmp_path):
    def form(day, speed, power):
        return [
            *FORMS[0](day, speed, power),
            ["Latitude", 12, 30, "S", "Longitude", "040°15'W"],
            ["Steaming time", "23:30"],
            ["Draft", "Fwd", 6, "Aft", 9],
            ["Wind"],
            ["Force", "4-5"],
            [],
            ["Consumption", "HFO", "MGO"],
            ["Main engine", 20, 1],
            ["Generators", "", 2.5],
            [],
            ["ROB", "HFO", "MGO"],
            ["Total", 800, 90],
        ]

    content = workbook_bytes(**{str(n): form(*report) for n, report in enumerate(REPORTS)})
    rows = read_text(tmp_path, content)
    assert_reports(rows, latitude_deg=-12.5, longitude_deg=-40.25, period_h=23.5, draft_aft_m=9)
    assert_reports(rows, draft_fore_m=6, wind_speed_ms=7.975, fuel_t=21, auxiliary_fuel_t=2.5)
    assert "total_fuel_t" not in rows


def test_forms_in_different_units_are_refused(tmp_path):
    first, second = FORMS[0](*REPORTS[0]), FORMS[0](*REPORTS[1])
    second[-1][-1] = "hp"
    with refused("formats.forms_differ", units=["hp", "kW"]):
        read_text(tmp_path, workbook_bytes(a=first, b=second))


def test_particulars_above_or_beside_a_table_are_no_form(tmp_path):
    cover = [["Vessel", "Example"], ["Voyage", 12], ["Date", DAYS[0]], ["Draft", 9], ["Speed", 14]]
    table = [["Time", "SOG", "Power"], *REPORTS]
    assert_reports(read_text(tmp_path, workbook_bytes(cover=cover, log=table)))
    assert_reports(read_text(tmp_path, as_csv([*cover, *table])))


def by_tag(header, tags, *more):
    lines = [
        [d, tag, value, *rest]
        for d, *own in REPORTS
        for tag, value, *rest in zip(tags, own, *more, strict=True)
    ]
    return [header, *lines]


@pytest.mark.parametrize(
    ("rows", "toml"),
    [
        (by_tag(["time", "tag", "value"], ["positioningsystem_sog_kn", "enginemain_power_kw"]), ""),
        (
            by_tag(["Timestamp", "Signal name", "Reading", "Unit"], ["SOG", "Power"], ["kn", "kW"]),
            "",
        ),
        (by_tag(["UTC", "Parameter", "Value", "Quality"], ["SOG", "Power"], ["good", "fair"]), ""),
        (
            by_tag(["Time", "Messstelle", "Wert"], ["1001", "1002"]),
            '[sources.a]\ntags = ["Messstelle", "Wert"]\n'
            'columns = { speed_over_ground_kn = "1001", shaft_power_kw = "1002" }',
        ),
    ],
)
def test_a_row_for_each_time_and_tag(read, rows, toml):
    assert_reports(read(rows, toml))
    assert_reports(read([rows[0], *sorted(rows[1:], key=lambda row: row[1])], toml))


def test_tags_in_parquet(tmp_path):
    header, *rows = by_tag(["time", "tag", "value"], ["SOG", "Power"])
    assert_reports(read_text(tmp_path, pd.DataFrame(rows, columns=header).to_parquet()))


def test_tags_logged_seconds_apart_share_a_row(read):
    header, *rows = by_tag(["time", "tag", "value"], ["SOG", "Power"])
    late = [[day + timedelta(seconds=3 * (tag == "SOG")), tag, value] for day, tag, value in rows]
    assert_reports(read([header, *late]))


def test_a_tag_given_again_is_a_correction_with_a_finding(inbox):
    rows = by_tag(["time", "tag", "value"], ["SOG", "Power"])
    rows[2][2] = 700
    inbox.put("ship/a.csv", as_csv([*rows, [DAYS[0], "Power", 7000]]))
    assert_reports(inbox.rows().assign(problem=""))
    assert inbox.findings()[["value", "rule"]].to_numpy().tolist() == [["700", "corrected"]]


def test_several_corrections_beside_a_tag_that_is_not_read(inbox):
    rows = by_tag(["time", "tag", "value"], ["SOG", "Power"])
    slips = [[day, "Power", 700] for day in DAYS]
    unread = [[day, "Oil pressure", 3] for day in DAYS]
    inbox.put("ship/a.csv", as_csv([rows[0], *slips, *unread, *rows[1:]]))
    assert_reports(inbox.rows().assign(problem=""))
    assert inbox.findings()["rule"].tolist() == ["corrected"] * 3


@pytest.mark.parametrize("style", ["[h]:mm", "h:mm", "[hh]:mm:ss"])
def test_excels_durations_and_24_00(tmp_path, style):
    book = openpyxl.Workbook()
    book.active.append(["Date", "Time", "Steaming time", "SOG", "Power"])
    for day, clock_h, hours in [(13, 12, 24), (14, 24, 25), (15, 12, 12.75)]:
        book.active.append([datetime(2024, 3, day), clock_h / 24, hours / 24, 12, 7000])
        for cell in book.active[book.active.max_row][1:3]:
            cell.number_format = style
    book.save(buffer := io.BytesIO())
    rows = read_text(tmp_path, buffer.getvalue())
    assert rows["period_h"].tolist() == [24, 25, 12.75]
    assert rows["time"].dt.time.tolist() == [time(12), time(0), time(12)]
    assert rows["time"].dt.day.tolist() == [13, 15, 15]


def test_findings_give_the_row_of_their_own_sheet(inbox):
    header = ["Time", "SOG", "Power"]
    content = workbook_bytes(a=[header, *REPORTS[:2]], b=[header, [DAYS[2], "fast", 7200]])
    inbox.put("ship/a.xlsx", content)
    inbox.put("ship/vessel.toml", 'sources.a.sheets = ["a", "b"]')
    assert inbox.findings()[["row", "value"]].to_numpy().tolist() == [[2, "fast"]]


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("log.csv", "time\n")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("$GPRMC,120000.00,A,1234.500,N,04015.000,W,12.0,80.0,130324,,,A*00\n", "NMEA 0183"),
        ("2024-03-13 12:00:00 !AIVDM,1,1,,A,13u?etPv2;0n:dDPwUM1U1Cb069D,0*24\r\n", "NMEA 0183"),
        ('{"Package": {"TimeSeriesData": []}}', "ISO 19848"),
        ('<?xml version="1.0"?><Package><TimeSeriesData/></Package>', "ISO 19848"),
        ('[{"time": "2024-03-13", "power": 7000}]'.encode("utf-16"), "JSON"),
        ('\ufeff<?xml version="1.0"?><report/>', "XML"),
        ("<html><table><tr><td>Date", "web page"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (b"GRIB\0\0\0\2", "GRIB"),
        (b"SQLite format 3\0", "SQLite"),
        (zipped(), "zip archive"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_format_that_is_not_read_is_refused_by_its_name(tmp_path, content, name):
    with pytest.raises(InputError) as error:
        read_text(tmp_path, content)
    assert name in error.value.message.values["format"]
