"""Keeps apart unrelated articles that share an id."""
