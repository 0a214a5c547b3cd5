"""Moving a game to another die, with numbers that keep its odds."""
