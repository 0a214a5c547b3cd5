"""A rules-light game of soldiers in a bombed-out city. docs/ruins.md describes it."""
