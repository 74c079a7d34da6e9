"""The training environment as Gymnasium has it. See docs/gymnasium.md."""
