"""A group's house rules for a d20 roll-under game. docs/centennial.md is their manual."""
