"""Running a study: from its rows to the engines' cases, and from their answers to tables."""
