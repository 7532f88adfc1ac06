"""Takes alerts from the store to their destinations."""
