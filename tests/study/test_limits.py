import re
from pathlib import Path

import pytest

from simlab import _limits as limits
from simlab._study.text_files import parse_toml, read_toml
from tests.study.helpers import assert_says, refusal, saved

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "limits.md"
LIMITS = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]


def test_the_page_lists_exactly_the_limits_in_force():
    page = PAGE.read_text(encoding="utf-8").replace("\\", "")
    listed = re.findall(r"^\| ([\d,]+) \| (.+) \| (.+) \|$", page, re.MULTILINE)
    assert sorted(listed) == sorted((f"{limit.most:,}", limit.of, limit.remedy) for limit in LIMITS)


def test_a_limit_allows_its_own_number_and_no_more():
    for limit in LIMITS:
        limit.check(limit.most)
        assert_says(refusal(limit.check, limit.most + 1), f"{limit.most:,} {limit.of}", limit.remedy)


DEEP = {
    "key": "a." * 100_000 + "a = 1",
    "quoted key": "'a' . " * 100_000 + "a = 1",
    "table": "[" + "a." * 100_000 + "a]",
    "list of tables": "[[" + '"a".' * 100_000 + "a]]",
    "inline key": "x = { " + "a." * 100_000 + "a = 1 }",
    "lists": "x = " + "[" * 100_000 + "]" * 100_000,
    "inline tables": "x = " + "{a=" * 100_000 + "1" + "}" * 100_000,
    "after a long string": 'title = """a "b" \\""" #"""\n' + "a." * 100_000 + "a = 1",
}


@pytest.mark.parametrize("text", DEEP.values(), ids=DEEP)
def test_deep_toml_is_refused_before_it_is_parsed(tmp_path, monkeypatch, text):
    monkeypatch.delattr("tomllib.loads")
    assert "limit of 50 parts in a TOML key" in refusal(read_toml, saved(tmp_path, "deep.toml", text))


def test_dots_and_brackets_in_text_comments_and_numbers_are_no_depth():
    noise = ".[{" * 60
    text = f"# {noise}\na = '{noise}'\nb = \"\\\"{noise}\"\nc = '''\n{noise}'''\nd = [{'0.5, ' * 60}]"
    assert parse_toml(text) == {"a": noise, "b": f'"{noise}', "c": noise, "d": [0.5] * 60}
