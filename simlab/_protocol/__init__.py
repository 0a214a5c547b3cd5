"""What a ruleset is made of. `simlab.plugin` is its public face."""
