"""Getting past the rows that a game refuses, as every tool that chooses its own rows must."""

import pytest

from simlab._analysis.sweeps import each_answer
from simlab._errors import StudyError


def shares(numbers):
    if 0 in numbers:
        raise StudyError("it divides by 0")
    return [12 / number for number in numbers]


@pytest.mark.parametrize("numbers", [[], [0], [3], [0] * 20, [number % 7 for number in range(100)]])
def test_each_item_gets_the_answer_that_it_would_get_alone(numbers):
    assert each_answer(shares, numbers, str) == [12 / n if n else "it divides by 0" for n in numbers]


def test_sound_items_take_one_run():
    runs = []
    each_answer(lambda some: runs.append(some) or some, range(100), str)
    assert runs == [range(100)]


def test_another_error_is_not_taken_for_a_refusal():
    with pytest.raises(StudyError):
        each_answer(shares, [1, 0], str, KeyError)
