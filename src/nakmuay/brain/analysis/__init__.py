"""What a recording of the neurons shows."""
