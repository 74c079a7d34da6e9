"""The latest labelled moments of a distillation, which the student keeps learning from."""

import numpy as np

from nakmuay.arrays import Floats

# Half precision, like a policy file's weights. It halves both the memory in use and what a save writes.
_PRECISION = np.float16
_ROWS_A_PIECE = 16_384


class Memory:
    def __init__(self, size: int, inputs: int, actions: int) -> None:
        self._rows, self._inputs = np.zeros((size, inputs + actions), _PRECISION), inputs
        self.added = 0
        """How many it has ever been given."""

    def add(self, inputs: Floats, labels: Floats) -> None:
        rows = np.concatenate([inputs, labels], axis=-1).reshape(-1, self._rows.shape[1])
        self._rows[(self.added + np.arange(len(rows))) % len(self._rows)] = rows
        self.added += len(rows)

    def sample(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        rows = self._rows[random.integers(0, min(self.added, len(self._rows)), count)]
        return rows[:, : self._inputs], rows[:, self._inputs :]

    def pieces(self) -> dict[str, Floats]:
        """Live views of all that it holds. A piece's name changes whenever its contents do."""
        laps, next_row = divmod(self.added, len(self._rows))
        pieces = {}
        for first in range(0, min(self.added, len(self._rows)), _ROWS_A_PIECE):
            rows = self._rows[first : first + _ROWS_A_PIECE]
            written = laps * len(rows) + min(max(next_row - first, 0), len(rows))
            pieces[f"memory/{first}-{written}"] = rows[:written]
        return pieces
