"""The page in Chromium, worked as a designer would. One browser serves all these tests."""

import tomllib
from contextlib import ExitStack
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit

import pytest

import simlab
from tests.browser import chromium, watch
from tests.cli.helpers import rows
from tests.lab.helpers import ODD_NAMES, RIFLE, SHEET, hit_rate, lab, served

PATIENCE = 120_000
FLAMER = "name,skill,damage,close,medium,long{}\ntorch,small arms,3,10,20,30{}\n"


class Tab:
    """A playwright page, in the words of the workbench."""

    def __init__(self, page, stack):
        self.page, self._stack, self.has_lost_server = page, stack, False

    def __getattr__(self, name):
        return getattr(self.page, name)

    def open(self, source=None):
        self.address = self._stack.enter_context(served(source))
        self.goto(self.address)

    def crash(self, process):
        self.has_lost_server = True
        process.kill()
        process.wait()

    def press(self, *names):
        for name in names:
            self.get_by_role("button", name=name, exact=True).click()

    def box(self, label):
        return self.get_by_label(label, exact=True)

    def enter(self, label, text):
        self.box(label).fill(text)
        self.keyboard.press("Enter")

    def expect(self, target):
        from playwright.sync_api import expect

        expect.set_options(timeout=PATIENCE)
        return expect(self.locator(target) if isinstance(target, str) else target)

    def shows(self, head, texts, within=".sl-figures"):
        """Figures that are up to date."""
        self.expect(f'{within} [aria-busy=false] td[data-head="{head}"] b').to_have_text(texts)

    def load(self, name, text):
        with self.expect_file_chooser() as chooser:
            self.press("Load a sheet")
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})

    def download(self, button):
        with self.expect_download() as download:
            self.press(button)
        return Path(download.value.path())

    def fits(self):
        """Nothing is cut off at the side, or scrolls sideways."""
        for width in (390, 1280):
            self.set_viewport_size({"width": width, "height": 900})
            self.wait_for_function(
                """() => [document.documentElement, ...document.querySelectorAll('.sl-view, .sl-rows')]
                    .every((each) => each.scrollWidth <= each.clientWidth + 1)"""
            )


@pytest.fixture(scope="module")
def window():
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page, *watch(page)


@pytest.fixture
def tab(window):
    page, requests, errors = window
    with ExitStack() as stack:
        tab = Tab(page, stack)
        yield tab
        page.goto("about:blank")
    # Which network error a killed server causes depends on how far a request had got.
    faults = [error for error in errors if not (tab.has_lost_server and "net::ERR_" in error)]
    hosts = {urlsplit(url).hostname for url in requests if url.startswith("http")}
    del requests[:], errors[:]
    assert (faults, hosts) == ([], {"127.0.0.1"})


def test_work_outlasts_a_reload_a_crash_and_a_restart(tab, tmp_path):
    with lab(tmp_path) as (process, address):
        tab.goto(address)
        tab.fits()
        tab.get_by_role("button", name="ruins").click()
        tab.press("Tables")
        tab.load("mine.csv", SHEET)
        tab.expect(".sl-figures tbody th").to_have_text(ODD_NAMES)
        tab.press("Pin as baseline")
        tab.box(f"{ODD_NAMES[0]} Damage").fill("4")
        tab.reload()  # in the middle of typing
        tab.expect(tab.box(f"{ODD_NAMES[0]} Damage")).to_have_value("4")
        tab.expect(".sl-pinned").to_contain_text("damage 2 → 4")
        assert tab.evaluate("window.hit") is None
        tab.press("Figures")
        tab.shows("Hit rate", ["72.0%"] * 2)

        tab.crash(process)
        tab.press("d20")
        tab.expect(".sl-silence").to_contain_text("not answering")
        tab.expect(".sl-figures .sl-doubt").to_contain_text("Out of date")
        tab.expect(".sl-picks [aria-pressed=true] >> nth=0").to_have_text("d10")
    tab.open()
    tab.expect('.sl-figures td[data-head="Wounds per hit"] em').to_have_text(["+2.00"])
    tab.press("Undo")
    tab.expect(".sl-pinned").to_contain_text("Baseline pinned")


def test_a_download_and_a_report_have_what_was_typed_without_enter(tab):
    tab.open(RIFLE)
    tab.press("Tables")
    tab.box("assault rifle Damage").fill("2")
    study = tab.download("Download study")
    assert tomllib.loads(study.read_text())["weapons"]["assault rifle"] == {"damage": 2}
    tab.box("assault rifle Damage").fill("9")
    tab.press("Report")
    tab.box("Subject").select_option("the figures on show")
    tab.press("Run")
    (row,) = rows("odds", "--weapon", "assault rifle")
    # Four more wounds on every hit than with the book's 5.
    assert f"{row['wounds_per_hit'] + 4:.2f}" in tab.download("Download report/index.html").read_text()


def test_a_sheet_is_replaced_whole_and_unloaded(tab):
    tab.open({"scenario": {"defender": {"cover": 3}, "attacker": {"weapon": "pistol"}}})
    tab.press("Tables")
    tab.load("arms.csv", FLAMER.format(",Ignores cover", ",yes"))
    tab.shows("Hit rate", [hit_rate(10, 2)])
    tab.load("arms.csv", FLAMER.format("", ""))
    tab.expect(".sl-figures tbody th").to_have_text(["torch"])
    tab.shows("Hit rate", ["45.0%"])  # a lead of -1
    tab.press("Unload arms.csv")
    tab.expect(tab.box("torch Damage")).to_have_count(0)
    tab.load("odd.csv", FLAMER.format("", "").replace("damage", "zap"))
    tab.expect(".sl-card .sl-problem").to_contain_text("odd.csv")
    tab.press("Say what a column means")
    tab.box("The column headed").fill("zap")
    tab.box("means").select_option("damage")
    tab.press("Load it")
    tab.expect(tab.box("torch Damage")).to_have_value("3")
    header, row = FLAMER.format("", "").splitlines()
    tab.load("many.csv", "\n".join([header, *(f"{number} {row}" for number in range(30))]))
    tab.expect(".sl-notice").to_contain_text("Loaded 30 rows from many.csv. The first 24 are compared")


def test_the_grid_copies_renames_and_waits_for_a_clash_to_be_put_right(tab):
    tab.open(RIFLE)
    tab.press("Tables", "More of pistol")
    tab.box("Copy it as").fill("half")
    tab.box("Find by name").click()
    tab.enter("Copy it as", "Mk. I")
    tab.press("More of pistol", "More of Mk. I")
    tab.enter("Rename it to", "club")
    tab.expect(".sl-figures tbody th").to_have_text(["assault rifle", "club"])
    tab.box("club Skill").select_option("melee combat")
    tab.expect(".sl-grid .sl-problem").to_contain_text("blank")
    tab.expect(".sl-doubt").to_contain_text("a value was refused")
    for band in ("Close", "Medium", "Long"):
        tab.enter(f"club {band} (m)", "")
    tab.expect(".sl-grid .sl-problem, .sl-doubt").to_have_count(0)
    assert "close" not in tomllib.loads(tab.download("Download study").read_text())["weapons"]["club"]
    tab.press("More of club")
    tab.fits()
    tab.press("Delete club")
    tab.expect(".sl-figures tbody th").to_have_text(["assault rifle"])


def test_a_game_without_profiles_gets_one_for_its_encounters(tab):
    tab.open({"run": {"trials": 50}})
    tab.press("Encounters", "Run")
    tab.expect(".sl-tool .sl-problem").to_contain_text("add a profile for each, under Tables")
    tab.press("Tables", "Profiles")
    tab.enter("New profile", "raider")
    tab.expect(tab.box("raider Violence")).to_be_visible()
    assert len({head.bounding_box()["y"] for head in tab.locator(".sl-grid thead th").all()}) == 1
    tab.fits()
    tab.press("Encounters", "Run")
    tab.expect(".sl-outcome tbody th").to_have_text(["raider"])


def test_a_check_s_values_stay_with_it_and_move_its_ladder(tab):
    tab.open({"scenario": {"attacker": {"weapon": "grenade"}}})
    tab.shows("Hit rate", ["100%"])
    tab.box("Analysis").select_option("check")
    tab.expect(".sl-figures h2").to_have_text("One roll")
    tab.enter("TN", "12")
    tab.expect('.sl-tab td[data-head="TN on d10"] b >> nth=2').to_have_text("5")  # an even chance is 6 to 10
    tab.enter("Bonus", "2")
    tab.expect('.sl-tab td[data-head="TN on d10"] b >> nth=2').to_have_text("7")
    tab.box("Analysis").select_option("exchange")
    tab.shows("Hit rate", ["100%"])
    tab.press("TN ladder")
    tab.expect(tab.locator(".sl-more").get_by_label("Bonus", exact=True)).to_have_value("2")


def test_squads_are_built_with_pickers(tab):
    tab.open({"run": {"trials": 600}})
    tab.box("Analysis").select_option("skirmish")
    tab.get_by_role("button", name="Add a group").first.click()
    second = tab.get_by_role("group", name="Red group 2")
    second.get_by_label("Weapon", exact=True).select_option("shotgun")
    second.get_by_label("Count").fill("many")
    tab.expect(".sl-squad .sl-problem").to_contain_text("'many' is not a whole number")
    second.get_by_label("Count").fill("2")
    tab.expect(".sl-situation").to_contain_text("Red: 4 × fighter + 2 × shotgun")
    tab.expect(".sl-figures [aria-busy=false] .sl-method").to_contain_text("sampled, from 600 trials")
    red = [{"count": 4}, {"count": 2, "weapon": "shotgun"}]
    wins = simlab.run({"analysis": "skirmish", "scenario": {"red": red}}, trials=600)["red_wins"][0]
    tab.expect('td[data-head="Red wins"] b').to_contain_text(f"{wins:.0%}")
    tab.fits()


def test_controls_give_their_meaning_and_plots_their_values_by_pointer_and_keyboard(tab):
    tab.open({"sweep": {"attacker.weapon": ["pistol", "sniper rifle"]}})
    tab.get_by_text("Rulings", exact=True).click()
    for label, words in (("Dodge tie", "Who wins a tied dodge"), ("Analysis", "exchange: One attack")):
        assert words in tab.box(label).evaluate("(menu) => menu.closest('[title]').title")

    tab.box("Weapons").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        tab.keyboard.press(key)
    chosen = tab.box("Weapons").input_value()
    tab.keyboard.press("Enter")
    tab.expect(".sl-chip").to_have_text(["pistol", "sniper rifle", chosen])
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # past Add and two chips, to the third
        tab.keyboard.press(key)
    tab.expect(".sl-chip").to_have_count(2)
    tab.box("Cover").focus()
    tab.keyboard.press("ArrowUp")
    tab.shows("Hit rate", [hit_rate(10, 1)] * 2)
    tab.get_by_role("button", name="Put Cover back").press("Control+z")
    tab.shows("Hit rate", [hit_rate(10, 2)] * 2)

    plot = tab.locator(".sl-tab [aria-busy=false] .sl-panel").first
    plot.locator("> svg").hover()
    assert 50 < int(plot.locator(".sl-at").inner_text().split()[-1]) < 200
    tab.expect(plot.locator(".sl-legend b")).to_have_text(["0%", hit_rate(10, 2)])
    plot.locator("> svg").press("ArrowRight")
    plot.locator("> svg").press("ArrowRight")
    tab.expect(plot.locator(".sl-legend b")).to_have_text(["0%", hit_rate(10, 0)])  # its medium range

    tab.press("Pin as baseline")
    panels = tab.locator(".sl-split").last.locator(".sl-panel")
    tab.expect(panels).to_have_count(2)
    assert panels.first.locator("text").all_text_contents() == panels.last.locator("text").all_text_contents()
    tab.fits()
    tab.set_viewport_size({"width": 390, "height": 900})
    assert tab.locator(".sl-figures").bounding_box()["y"] < tab.locator(".sl-controls").bounding_box()["y"]
    tab.set_viewport_size({"width": 1280, "height": 900})


def test_rules_are_edited_beside_a_replay_and_beside_another_program(tab, d20):
    game = d20 / "game.toml"
    original = game.read_text()
    line = original[: original.index("total = roll")].count("\n") + 1
    tab.open(d20)
    tab.press("Rules")
    tab.expect(".sl-replay pre").to_contain_text("total = roll")
    game.write_text(original.replace("actor.weapon.accuracy", "actor.weapon.accuracy + luck"))
    tab.expect(".sl-figures .sl-doubt").to_contain_text("a file has a mistake")
    tab.press(f"Go to line {line}")
    tab.expect(".cm-lintRange-error").to_contain_text(["total = roll"])
    tab.fits()
    for key in ("End", *["Backspace"] * 4, "2"):
        tab.keyboard.press(key)
    tab.shows("Hit rate", ["90.0%", "80.0%", "80.0%", "70.0%"])  # each 10 points up, against armour 11
    tab.expect(".sl-replay pre").to_contain_text("+ 2 ->")
    mine = original.replace("actor.weapon.accuracy", "actor.weapon.accuracy + 2")
    assert game.read_text() == mine

    # Another program saves between a keystroke and the page's own save.
    def cut_in(route):
        if '"saveFile"' in route.request.post_data:
            game.write_text(mine + "# theirs\n")
        route.continue_()

    tab.route("**/api*", cut_in)
    tab.keyboard.type(" # mine")
    tab.expect(".sl-alarm").to_contain_text("changed elsewhere")
    tab.unroute("**/api*")
    assert game.read_text() == mine + "# theirs\n"
    tab.press("Keep mine")
    tab.expect(".sl-alarm").to_have_count(0)
    assert "+ 2 # mine" in game.read_text()
    tab.press("Undo")
    tab.expect(".sl-notice").to_contain_text("Undid")
    assert game.read_text() == mine + "# theirs\n"
    tab.locator(".cm-content").press("Escape")
    tab.keyboard.press("Tab")
    tab.expect(".cm-content").not_to_be_focused()


def test_an_audit_is_cancelled_run_again_previewed_and_applied(tab, d20):
    game = d20 / "game.toml"
    game.write_text(
        before := game.read_text().replace('"d8+might", cost = 12', '"d8+might", accuracy = -5, cost = 18')
    )
    with (d20 / "study.toml").open("a") as study:
        study.write("[run]\ntrials = 200\n")
    tab.open(d20)
    tab.press("Audit", "Run")
    tab.expect("progress").to_be_visible()
    tab.press("Cancel")
    tab.expect(".sl-tool [role=status]").to_have_text("Cancelled.")
    tab.press("Run")
    tab.expect(".sl-outcome li >> nth=0").to_contain_text("sword", ignore_case=True)
    tab.reload()
    tab.press("Preview")
    wounds = 'td[data-head="Expected wounds"]'
    changed = tab.locator(f".sl-preview [aria-busy=false] tr:has({wounds} em)").first
    name, figure = changed.locator("th").inner_text(), changed.locator(f"{wounds} b").inner_text()
    assert game.read_text() == before
    tab.fits()
    tab.press("Apply")
    tab.expect(".sl-tool > .sl-dated > .sl-doubt").to_contain_text("the game has changed since this ran")
    tab.press("Figures")
    tab.expect(tab.locator(".sl-figures tbody tr", has_text=name).locator(f"{wounds} b")).to_have_text(figure)
    assert game.read_text() != before
    tab.press("Undo")
    tab.expect(".sl-notice").to_contain_text("Undid")
    assert game.read_text() == before


def test_the_widget_shows_the_same_page(tab, d20):
    """A stand-in for the notebook carries the widget's messages."""
    widget, letters = simlab.workbench(d20), Queue()
    widget.send = letters.put

    def relay(letter):
        widget._handle_custom_msg(letter, [])
        return letters.get(timeout=PATIENCE / 1000)

    tab.route("**/notebook", lambda route: route.fulfill(body="<div></div>", content_type="text/html"))
    tab.expose_function("relay", relay)
    tab.goto("http://127.0.0.1/notebook")
    tab.add_style_tag(content=widget._css)
    tab.evaluate(
        """async (source) => {
            const module = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
            const send = (letter) => relay(letter).then(model.hear);
            const model = { send, on: (_, hear) => (model.hear = hear) };
            module.default.render({ model, el: document.querySelector("div") });
        }""",
        widget._esm,
    )
    tab.press("d12")
    tab.shows("Hit rate", ["66.7%", "50.0%", "50.0%", "33.3%"])  # + 4 and accuracy must reach 11
    widget.close()
