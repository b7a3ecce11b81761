"""What a card's text holds of an abstract. docs/measurements.md has the figures."""
