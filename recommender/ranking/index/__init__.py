"""What is kept about the catalogue in order to rank it: words, counts and vectors."""
