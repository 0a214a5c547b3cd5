"""Running a study and shaping its results."""
