"""How soon the workbench's figures follow a change: from the key in Chromium to the new table on the page."""

import os
import statistics
import tempfile
import time
from unittest.mock import patch

from tests.benchmarks.timing import Result, duration

EXACT, FIRST_ANSWER = 0.3, 1.0
# A game, an analysis, a screen, the box that is typed in, what is typed in turn, and the time allowed.
CASES = {
    "`ruins` exchange, cover": ("ruins", "exchange", "Figures", "Cover", "12345", EXACT),
    "`ruins` exchange, a weapon's damage": ("ruins", "exchange", "Tables", "smg Damage", "56789", EXACT),
    "`d20` duel, die": ("d20", "duel", "Figures", "Die", ["d6", "d8", "d10", "d12", "d20"], EXACT),
    "`d20` exchange, a cell of the game file": ("d20", "exchange", "Tables", "mace Accuracy", "12345", EXACT),
    "`d20` skirmish, first answer": ("d20", "skirmish", "Figures", "Count", "23567", FIRST_ANSWER),
    "`centennial` skirmish, first answer": (
        "centennial",
        "skirmish",
        "Figures",
        "Count",
        "23532",
        FIRST_ANSWER,
    ),
}
_TIMED_CHANGE = """(box, typed) => new Promise((resolve) => {
    const table = () => document.querySelector(".sl-figures [aria-busy=false] table")?.textContent;
    const [before, began] = [table(), performance.now()];
    const observer = new MutationObserver(() => {
        if (table() && table() !== before) observer.disconnect(), resolve((performance.now() - began) / 1000);
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    box.value = typed;
    box.dispatchEvent(new Event("input"));
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
})"""
_AT_REST = "() => !document.querySelector('[aria-busy=true]') && document.querySelector('.sl-method')"


def responses():
    from tests.browser import browser_page
    from tests.lab.helpers import served

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, SIMLAB_DATA_DIR=folder),
        browser_page() as page,
    ):
        page.set_default_timeout(600_000)
        for work, (game, analysis, screen, label, values, allowed) in CASES.items():
            with served(game=game) if game == "d20" else served({"ruleset": game}) as address:
                page.goto(address)
                page.get_by_label("Analysis").select_option(analysis)
                page.get_by_role("button", name=screen, exact=True).click()
                waits, efforts = [], []
                for typed in values:
                    page.wait_for_function(_AT_REST)
                    box, began = page.get_by_label(label, exact=True).first, time.process_time()
                    waits.append(box.evaluate(_TIMED_CHANGE, typed))
                    efforts.append(time.process_time() - began)
                if allowed == FIRST_ANSWER:
                    page.locator(".sl-figures .sl-method", has_text="from 4,000 trials").wait_for()
                page.goto("about:blank")
            effort = duration(statistics.median(efforts))
            yield Result.slower(
                f"{work} ({effort} of CPU)", "the time allowed", statistics.median(waits), allowed, 1
            )
