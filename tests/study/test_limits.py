import re
from pathlib import Path

from simlab import _limits as limits
from tests.study.helpers import assert_says, refusal

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
LIMITS = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]


def test_the_page_lists_exactly_the_limits_in_force():
    listed = re.findall(r"^\| ([\d,]+) \| (.+) \| (.+) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted((f"{limit.most:,}", limit.of, limit.remedy) for limit in LIMITS)


def test_a_limit_allows_its_own_number_and_no_more():
    for limit in LIMITS:
        limit.check(limit.most)
        assert_says(refusal(limit.check, limit.most + 1), f"{limit.most:,} {limit.of}", limit.remedy)
