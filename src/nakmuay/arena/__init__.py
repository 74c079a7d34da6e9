"""One fighter or two in a scene: placing them, stepping them, their props and their blows."""
