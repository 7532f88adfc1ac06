"""The user's own knowledge: its import, its files while they change, and bringing it to stored results."""
