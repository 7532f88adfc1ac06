"""Puts the parts together from the settings, the same way for every command."""
