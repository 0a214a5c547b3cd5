"""The page works in Firefox too."""

from tests.browser import firefox
from tests.lab.helpers import served

UNTIL = """new Promise((resolve) => {{
    const look = (found = {}) => (found ? resolve(found) : setTimeout(look, 50));
    look();
}})"""


def test_a_change_a_plot_and_the_editor(d20, tmp_path):
    (tmp_path / "profile").mkdir()
    with firefox(tmp_path / "profile") as call, served(d20) as address:
        context = call("browsingContext.getTree")["contexts"][0]["context"]

        def until(expression):
            script = {"expression": UNTIL.format(expression), "target": {"context": context}}
            return call("script.evaluate", awaitPromise=True, **script)["result"]

        def click(selector, text=""):
            element = until(
                f"[...document.querySelectorAll('{selector}')].find(e => e.textContent.includes('{text}'))"
            )
            move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
            steps = [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))]
            call(
                "input.performActions",
                context=context,
                actions=[{"type": "pointer", "id": "mouse", "actions": steps}],
            )

        call("browsingContext.setViewport", context=context, viewport={"width": 1280, "height": 900})
        call("browsingContext.navigate", context=context, url=address, wait="complete")
        click("button", "d12")
        until("document.querySelector('.sl-situation')?.textContent.includes('d12')")
        # A dagger adds 6, and must reach 11: 5 to 12.
        assert until("document.querySelector('.sl-figures td b').textContent")["value"] == "66.7%"
        assert until("getComputedStyle(document.querySelector('.sl-explore')).display")["value"] == "grid"
        click(".sl-tab [aria-busy=false] .sl-panel > svg")
        assert until("document.querySelector('.sl-legend b').textContent")["value"].endswith("%")
        click("button", "Rules")
        click(".cm-line", "Roll a d20")
        keys = [{"type": kind, "value": "~"} for kind in ("keyDown", "keyUp")]
        call(
            "input.performActions", context=context, actions=[{"type": "key", "id": "keys", "actions": keys}]
        )
        until("document.querySelector('[title^=\"Undo: Edit game.toml\"]')")
        assert "~" in (d20 / "game.toml").read_text().splitlines()[0]
