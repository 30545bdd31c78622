"""Synthetic traffic, for `thinktab demo`, the tests and the benchmarks."""
