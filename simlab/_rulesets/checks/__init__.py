"""Checks on a plug-in, which turn its author's usual mistakes into messages that say what to change."""
