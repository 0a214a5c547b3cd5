"""Dice: notation, exact distributions and fast unbiased sampling."""
