"""Balancing tools. They know no game, and work through the rulesets' analyses."""
