"""A rules-light game of soldiers in a bombed-out city."""
