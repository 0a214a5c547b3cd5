"""The built-in games, and the registry that finds plug-ins."""
