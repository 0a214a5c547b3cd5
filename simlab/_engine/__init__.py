"""The exact and Monte Carlo engines. They know no game."""
