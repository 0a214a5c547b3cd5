"""The built-in games, and the registry that finds them and plug-ins."""
