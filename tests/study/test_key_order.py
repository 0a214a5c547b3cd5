"""The order of a TOML text's keys."""

import tomllib
from pathlib import Path

from simlab._study.key_order import key_order

AWKWARD = "\n".join(
    [
        "b.x = 1979-05-27 07:32:00  # z = { 'not' = \"a key",
        r"""a = "q = [\" # {\\" """,
        r"""b . "y.\u0041" .'=' = 'c:\' """,
        '"" = """',
        '[no] \\""" ""quoted"""""',
        "c = " + "'" * 3 + "[[no]]" + "'" * 4,
        "d = [1, { q = [], p = {} }, # ]",
        '  "]", [{ r.s = true }], ]',
        "[[e]]",
        "[[ e ]]",
        "[[e.f]]",
        "g = 1",
        '[e."]"]',
    ]
)


def test_keys_come_in_the_order_written_whatever_the_strings_and_comments_hold():
    tomllib.loads(AWKWARD)
    assert list(key_order(AWKWARD)) == [
        *[("b",), ("b", "x"), ("a",), ("b", "y.A"), ("b", "y.A", "="), ("",), ("c",)],
        *[("d",), ("d", 1), ("d", 1, "q"), ("d", 1, "p")],
        *[("d", 3), ("d", 3, 0), ("d", 3, 0, "r"), ("d", 3, 0, "r", "s")],
        *[("e",), ("e", 0), ("e", 1), ("e", 1, "f"), ("e", 1, "f", 0), ("e", 1, "f", 0, "g"), ("e", 1, "]")],
    ]


def paths(value, path=()):
    if isinstance(value, dict | list):
        for name, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(value, dict) or isinstance(child, dict | list):
                yield (*path, name)
                yield from paths(child, (*path, name))


def test_it_finds_the_keys_that_tomllib_does_in_the_project_s_own_files():
    root = Path(__file__).parents[2]
    files = [*root.glob("experiments/**/*.toml"), *root.glob("simlab/**/*.toml")]
    assert files
    for text in (file.read_text(encoding="utf-8") for file in files):
        assert set(key_order(text)) == set(paths(tomllib.loads(text)))
