"""Files that hold many articles, as press archives export them. They are split, or else refused."""
