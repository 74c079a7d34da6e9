"""One run: its loop, its folder, its checkpoints and its progress."""
