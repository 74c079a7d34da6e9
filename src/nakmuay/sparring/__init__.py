"""Two fighters against each other: who decides what each one does."""
