"""Decides which alerts are due."""
