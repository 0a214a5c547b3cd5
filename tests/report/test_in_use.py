"""A report as people use it: the look-up and tables in a browser, on paper, and in a spreadsheet program."""

import csv
import io
import shutil
import subprocess

import openpyxl
import pytest

import simlab
from tests.browser import browser_page, watch

WEAPONS, BANDS, COVERS = ["knife", "pistol", "grenade"], ["point-blank", "medium"], [0, 5]
METRICS = ["hit_rate", "expected_wounds", "ttk_mean"]
SWEEP = {"attacker.weapon": WEAPONS, "range": BANDS, "defender.cover": COVERS}
PLAN = {
    "sections": [
        {"title": "Any attack", "kind": "lookup", "dice": ["d10", "d6"], "metric": METRICS, "sweep": SWEEP},
        {
            "kind": "compare",
            "metric": "hit_rate",
            "new": {"rules": {"range_modifiers": {"point-blank": 3, "close": -1, "medium": 1, "long": -9}}},
            "sweep": {"range": "*"},
        },
        {
            "title": "Long and wide",
            "sweep": {"attacker.weapon": "*", "range": "*", "defender.cover": {"from": 0, "to": 5}},
            "show": [{"table": ["hit_rate", "kill_rate"], "columns": "defender.cover"}],
        },
    ]
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("report")
    simlab.report(PLAN, made, ["html", "xlsx"])
    return made


@pytest.fixture(scope="module")
def page(folder):
    with browser_page(width=380) as opened:
        requests, errors = watch(opened)
        opened.goto((folder / "index.html").as_uri())
        yield opened
    assert (len([url for url in requests if not url.startswith("data:")]), errors) == (1, [])


def test_the_look_up_gives_the_figures_and_curve_of_simlab_run(page, tmp_path):
    simlab.port(to="d6", write=tmp_path / "d6.toml")
    read = """places => {
        const choices = document.querySelectorAll(".lookup select");
        places.forEach((at, axis) => (choices[axis].selectedIndex = at));
        choices[0].dispatchEvent(new Event("change", { bubbles: true }));
        const all = (selector, take) => [...document.querySelectorAll(selector)].map(take);
        const curve = all(".lookup rect", (bar) => +bar.dataset.chance);
        return [all(".lookup dd", (cell) => cell.textContent), curve];
    }"""
    for die, rules in enumerate([{}, {"include": [tmp_path / "d6.toml"]}]):
        study = {**rules, "sweep": SWEEP}
        rows = simlab.run(study).assign(ttk_mean=simlab.run({**study, "analysis": "ttk"})["ttk_mean"])
        wounds = simlab.distribution(study, "wounds").groupby(list(SWEEP))
        for _, row in rows.iterrows():
            case = tuple(row[list(SWEEP)])
            places = [values.index(value) for values, value in zip(SWEEP.values(), case, strict=True)]
            figures, curve = page.evaluate(read, [die, *places])
            if not row["usable"]:
                assert (figures, any(curve)) == (["–", "–", "–"], False)
                continue
            wanted = [100 * row["hit_rate"], row["expected_wounds"], row["ttk_mean"]]
            assert [float(text.strip("%")) for text in figures] == pytest.approx(wanted, abs=0.0501)
            own = wounds.get_group(case)
            at_least = [own["probability"][own["value"] > fewer].sum() for fewer in range(len(curve))]
            assert curve == pytest.approx(at_least, abs=0.0005)


def test_differences_sort_as_numbers(page):
    table = page.locator("#section-3 table").first
    table.get_by_role("button", name="Difference").click()
    # The leads of 4, 2, 0 and -3 become 5, 1, 3 and -7: 85 to 90, 72 to 64, 55 to 79, and 28 to 6 in 100.
    assert table.locator("td:last-child").all_text_contents() == [
        "−22.0 pts",
        "−8.0 pts",
        "+5.0 pts",
        "+24.0 pts",
    ]


def test_a_finding_links_to_its_section(page):
    page.get_by_role("link", name="See section 3.").click()
    assert page.url.endswith("#section-3")


def test_a_phone_keeps_a_table_s_first_column_in_view(page):
    scroll = page.locator("#section-4 .scroll")
    first, last = (scroll.locator("tbody tr").first.locator("td").nth(at) for at in (0, -1))
    before = first.bounding_box()["x"], last.bounding_box()["x"]
    scroll.evaluate("element => element.scrollTo(9999, 0)")
    assert (first.bounding_box()["x"], last.bounding_box()["x"] < before[1]) == (before[0], True)


def test_a_printed_table_has_its_headings_on_every_page(page):
    pypdf = pytest.importorskip("pypdf")
    texts = [each.extract_text() for each in pypdf.PdfReader(io.BytesIO(page.pdf())).pages]
    with_rows = [text for text in texts if text.count("point-blank") > 1 and "%" in text]
    assert len(with_rows) > 1
    assert all("Weapon" in text and "Range" in text for text in with_rows)


def test_a_workbook_has_whole_names_and_plain_words(folder):
    book = openpyxl.load_workbook(folder / "report.xlsx")
    assert book.sheetnames[2:6] == [
        "1 Look-up",
        "2 The largest changes",
        "3 Every figure",
        "4 Chance to hit",
    ]
    heading = book["1 Look-up"]["F1"]
    assert (heading.value, heading.comment.text) == ("hit_rate", "Chance to hit")
    assert ("1 Look-up", "expected_wounds", "Wounds per attack") in book["Headings"].values


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not on PATH")
def test_libreoffice_opens_the_workbook_with_the_same_values(folder, tmp_path):
    every_sheet_unformatted = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        every_sheet_unformatted,
        folder / "report.xlsx",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    with (tmp_path / "report-1 Look-up.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["die"] == "d10"]
    wanted = simlab.run({"sweep": SWEEP})
    assert [row["attacker.weapon"] for row in rows] == list(wanted["attacker.weapon"])
    assert [float(row["hit_rate"].strip("%")) / 100 for row in rows] == pytest.approx(
        list(wanted["hit_rate"])
    )
    assert [float(row["expected_wounds"]) for row in rows] == pytest.approx(list(wanted["expected_wounds"]))
