"""Comparisons that train: the benchmark, its baseline, and the muscle experiment."""
