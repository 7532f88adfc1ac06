"""Watchlists: reading and editing them, and matching entities against them."""
