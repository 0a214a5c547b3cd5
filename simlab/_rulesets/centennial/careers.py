"""The table of careers, and the keys of a character's plan."""

import tomllib
from functools import partial
from pathlib import Path

from simlab.plugin import Boolean, Entry, Names, Table, Whole

SCHOOL_LEAVING_AGE = 16
SCHOOL_LEVELS = (2, 2, 1, 1, 1, 1)
_skills = partial(Names, noun="skill")

CAREERS = Table(
    {
        "skills": _skills(None, 1, required=True, about="The career's list of skills"),
        "basic_training": _skills((), about="Skills given in the first year", headers=("training",)),
        "term_pay": Whole(0, 0, about="Dollars for a term of the base game", headers=("pay",)),
        "gnome": Boolean(False, about="Whether it is a gnome career"),
    },
    tomllib.loads(Path(__file__).with_name("careers.toml").read_text("utf-8")),
    noun="career",
    standings={"*.*": "assumed"},
)

SCENARIO = {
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
    "school": _skills(
        ("languages", "science", "history", "computers", "swimming", "persuasion"),
        len(SCHOOL_LEVELS),
        len(SCHOOL_LEVELS),
        standing="assumed",
        about="The six school skills; the first two start at level 2",
    ),
    "life": _skills(
        ("driving", "first aid", "bargaining", "streetwise", "observation", "willpower"),
        standing="assumed",
        about="The background and life lists",
    ),
    "hobbies": _skills(
        (
            *("acrobatics", "acting", "archery", "boating", "climbing", "cooking", "dancing", "disguise"),
            *("fishing", "forgery", "gambling", "gardening", "lockpicking", "music", "navigation"),
            *("painting", "photography", "riding", "sewing", "tracking"),
        ),
        standing="assumed",
        about="The hobby skills on offer",
    ),
}
