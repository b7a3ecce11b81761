"""Dated signals of attention to papers."""
