"""Target numbers, and what is said of them."""

from simlab._advice.ladder.api import convert_tn as convert_tn
from simlab._advice.ladder.api import target_numbers as target_numbers
