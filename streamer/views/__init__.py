"""What an analyst asks of a store: a portfolio, a brief, comparisons, trends, stories and one entity."""
