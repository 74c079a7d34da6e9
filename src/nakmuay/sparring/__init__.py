"""Bouts between two fighters: the rules, what a corner sees and chooses, and the task of learning to win."""

from nakmuay.sparring.parallel import parallel_env

__all__ = ["parallel_env"]
