"""A ship with known physics, for the demo, tests and benchmarks."""
