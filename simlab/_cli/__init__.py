"""The `simlab` command. Each subcommand is a module that holds a function of the same name."""
