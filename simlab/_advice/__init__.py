"""The balancing tools as users meet them: the figures of `_balance`, put into sentences."""
