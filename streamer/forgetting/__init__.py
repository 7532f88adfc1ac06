"""Removes articles when they are asked to go, or have grown old."""
