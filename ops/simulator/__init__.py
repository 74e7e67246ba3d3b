"""A simulated news provider and the invented posts that fill it, for the demo, the tests and the benchmarks."""
