"""Duels and skirmishes."""
