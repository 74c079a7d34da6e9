"""Arithmetic on small vectors and matrices, with leading axes of which the first is the world.

A few worlds are quickest with BLAS and LAPACK, which are called once a matrix. For many, NumPy's own loops
over `working` arrays take less than half the time. The two ways differ only in rounding.
"""

import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats, Mask

MANY_WORLDS = 96


def working(values: Floats) -> Floats:
    """With each number's worlds side by side in memory and, if they are many, in single precision."""
    return np.asfortranarray(values, float if len(values) < MANY_WORLDS else np.float32)


def like(constants: ArrayLike, values: Floats) -> Floats:
    """In the precision of `values`, so that arithmetic between the two keeps it."""
    return np.asarray(constants, values.dtype)


def product(matrix: Floats, vector: Floats) -> Floats:
    if len(matrix) < MANY_WORLDS:
        return (matrix @ vector[..., None])[..., 0]
    return np.einsum("...ij,...j->...i", matrix, vector)


def ridge_solve(matrix: Floats, columns: Mask, ridge: float, wanted: Floats) -> Floats:
    """The x for which `(A @ A.T + ridge * I) @ x = wanted`, where A is the chosen `columns` of `matrix`."""
    size, chosen = wanted.shape[-1], columns.astype(matrix.dtype)
    if len(matrix) < MANY_WORLDS:
        square = (matrix * chosen[..., None, :]) @ matrix.mT + ridge * np.eye(size)
        return np.linalg.solve(square, wanted[..., None])[..., 0]
    square, x = np.empty((*wanted.shape, size), matrix.dtype, "F"), wanted.copy("F")
    for row in range(size):
        half = product(matrix[..., row:, :], matrix[..., row, :] * chosen)
        square[..., row, row:] = square[..., row:, row] = half
        square[..., row, row] += ridge
    # Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
    for row in range(size):
        factors = square[..., row] / square[..., row, row, None]
        factors[..., row] = 0
        square[..., row + 1 :] -= factors[..., None] * square[..., row, None, row + 1 :]
        x -= factors * x[..., row, None]
    return x / square.diagonal(axis1=-2, axis2=-1)
