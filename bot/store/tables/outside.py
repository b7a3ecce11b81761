"""What outside services have said of papers."""
