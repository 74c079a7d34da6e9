"""A recording to make reports from."""

from pathlib import Path

RELEASED_RECORDING = Path(__file__).parents[1] / "data" / "format-1" / "brain-recording.npz"
"""Written by 0.1.0, from a real recording cut down to two takes, three techniques and a few neurons."""
