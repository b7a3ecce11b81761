"""Kills, a simulated year and a rush hour. docs/measurements.md has the figures."""
