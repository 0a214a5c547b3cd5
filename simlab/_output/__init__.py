"""Numbers, tables, files and progress, as people see them. Knows no game."""
