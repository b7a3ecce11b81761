"""The ranking's quality and speed, beside its peers. docs/measurements.md has the figures."""
