"""Finding the smallest change of numbers that meets the goals of a study."""
