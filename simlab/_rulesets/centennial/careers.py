"""The table of careers, and the keys of a character's plan."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab._errors import StudyError, quoted
from simlab._protocol.fields import Field, Text
from simlab._protocol.names import folded
from simlab.plugin import Boolean, Entry, Table, Whole

SCHOOL_LEAVING_AGE = 16
SCHOOL_LEVELS = (2, 2, 1, 1, 1, 1)
_MOST_SKILLS = 100


@dataclass(frozen=True)
class _Skills(Field):
    """Different names, as a list or as text with commas."""

    least: int = 0
    most: int = _MOST_SKILLS

    def parse(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = [name for name in value.replace(";", ",").split(",") if name.strip()]
        if isinstance(value, list | tuple) and len(value) <= _MOST_SKILLS:
            names = tuple(dict.fromkeys(folded(Text().parse(name)) for name in value))
            if self.least <= len(names) <= self.most:
                return names
        count = self.least if self.least == self.most else f"{self.least} to {self.most}"
        raise StudyError(
            f'{quoted(value)} is not a list of {count} different skills; write it like ["driving"]'
        )

    def plain(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, tuple) else value


CAREERS = Table(
    {
        "skills": _Skills(None, 1, required=True, about="The career's list of skills"),
        "basic_training": _Skills((), about="Skills given in the first year", headers=("training",)),
        "term_pay": Whole(0, 0, about="Dollars for a term of the base game", headers=("pay",)),
        "gnome": Boolean(False, about="Whether it is a gnome career"),
    },
    tomllib.loads(Path(__file__).with_name("careers.toml").read_text("utf-8")),
    noun="career",
    standings={"*.*": "assumed"},
)

SCENARIO: dict[str, Field] = {
    "career": Entry("labourer", table="careers", about="The first career"),
    "contract": Whole(2, 1, 3, about="Years in each contract"),
    "age": Whole(30, 10, 100, about="The age at which the character is measured"),
    "start_age": Whole(SCHOOL_LEAVING_AGE, 10, 100, about="The age at which the first contract is sought"),
    "next_career": Entry(table="careers", about="A second career"),
    "change_at": Whole(24, 10, 100, about="The age from which contracts are sought in the second career"),
    "luck": Whole(5, 0, 100, about="The luck asset"),
    "education": Whole(4, 0, 100, about="The education asset; contracts are rolled on the better of the two"),
    "attribute": Whole(6, 0, 100, about="The attribute that sets the bonus for unbroken service"),
    "contacts_wanted": Whole(0, 0, 200, about="How many of the yearly skills to swap for contacts"),
    "school": _Skills(
        ("languages", "science", "history", "computers", "swimming", "persuasion"),
        len(SCHOOL_LEVELS),
        len(SCHOOL_LEVELS),
        standing="assumed",
        about="The six school skills; the first two start at level 2",
    ),
    "life": _Skills(
        ("driving", "first aid", "bargaining", "streetwise", "observation", "willpower"),
        standing="assumed",
        about="The background and life lists",
    ),
    "hobbies": _Skills(
        (
            *("acrobatics", "acting", "archery", "boating", "climbing", "cooking", "dancing", "disguise"),
            *("fishing", "forgery", "gambling", "gardening", "lockpicking", "music", "navigation"),
            *("painting", "photography", "riding", "sewing", "tracking"),
        ),
        standing="assumed",
        about="The hobby skills on offer",
    ),
}
