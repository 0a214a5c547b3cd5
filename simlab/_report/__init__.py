"""What reports say: plans, their kinds of section, and the words made from figures."""
