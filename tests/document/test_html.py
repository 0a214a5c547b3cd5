import pytest

from tests.browser import browser_page, watch
from tests.plot.helpers import HOSTILE


@pytest.fixture(scope="module")
def visit(report):
    with browser_page() as page:
        requests, errors = watch(page)
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page.goto((report / "index.html").as_uri())
        yield page, requests, errors


@pytest.fixture
def page(visit):
    return visit[0]


def test_the_page_loads_alone_and_without_errors(visit):
    page, requests, errors = visit
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    assert (
        page.evaluate("[...document.images].map(image => image.naturalWidth > 0 && !!image.alt)")
        == [True] * 4
    )


def test_names_stay_text(page):
    text = " ".join(HOSTILE)
    assert page.locator("script").count() == 1
    assert page.locator("header .subtitle").text_content() == text
    assert page.locator(".plot img").get_attribute("alt") == f'Steps "down" {text}'
    assert page.locator(".card h3").all_text_contents() == ["pistol", *HOSTILE[1:3]]


@pytest.mark.parametrize(
    ("column", "ascending", "descending"),
    [
        (2, "0% 9.0% 25.0% 50.0% >99.9% 100%", "100% >99.9% 50.0% 25.0% 9.0% 0%"),
        (3, "1.00 1.25 9.50 10.13 infinite n/a", "infinite 10.13 9.50 1.25 1.00 n/a"),
    ],
)
def test_a_table_sorts_by_value_and_back_to_its_first_order(page, column, ascending, descending):
    table = page.locator("table").first
    heading = table.locator(f"th:nth-child({column}) button")
    for expected in (ascending, descending):
        heading.click()
        assert table.locator(f"td:nth-child({column})").all_text_contents() == expected.split()
    heading.press("Enter")
    assert table.locator("td:first-child").all_text_contents() == HOSTILE


def test_upper_headings_span_their_columns_and_leave_sorting_alone(page):
    table = page.locator(".sheet table").first
    spans = table.locator(".spans > *").evaluate_all("cells => cells.map(c => [c.textContent, c.colSpan])")
    assert spans == [["", 1], ["Light cover", 3], ["<b>Heavy", 3]]
    table.get_by_text("Light cover").click()
    assert table.locator("tbody td:last-child").all_text_contents() == ["65%", "45%", "25%", "–"]
    table.get_by_role("button", name="5").click()
    assert table.locator("tbody td:last-child").all_text_contents() == ["25%", "45%", "65%", "–"]


def test_the_contents_lead_to_the_sections(page):
    targets = page.evaluate(
        "[...document.querySelectorAll('nav a')].map(a => document.querySelector(a.hash + ' h2').textContent)"
    )
    assert targets == ["1 Findings", "2 Evidence", "3 Inserts"]


def test_a_phone_shows_the_page_and_its_figures_whole(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    figure = page.locator(".plot img")
    assert figure.bounding_box()["width"] < 360
    figure.click()
    assert figure.bounding_box()["width"] > 700
    assert page.evaluate("document.documentElement.scrollWidth") == 360
