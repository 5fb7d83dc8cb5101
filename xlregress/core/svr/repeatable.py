"""Small work is done in numpy and large work in numba. Both take the same steps, and agree to the last bit."""

import sys

import numpy as np

from xlregress.core.svr.kernels import Kernel, power_of_two
from xlregress.table import Floats

# In kernel values times (columns + 10): what numpy does in the time that numba takes to load.
LOADING_WORK = 1e8
CELLS_AT_ONCE = 2**16

_work_in_numpy = 0.0


def is_small(work: float) -> bool:
    """Whether to do this work in numpy: not once numba is loaded, or doing without it has cost as much as loading."""
    global _work_in_numpy
    _work_in_numpy += work
    return _work_in_numpy < LOADING_WORK and "xlregress.core.svr.compiled.evaluation" not in sys.modules


def parts(rows: int, cells_in_each: int) -> list[slice]:
    step = max(1, CELLS_AT_ONCE // max(1, cells_in_each))
    return [slice(start, start + step) for start in range(0, rows, step)]


def values_in_numpy(kernel: Kernel, x: Floats, columns: Floats) -> Floats:
    """The kernel of each row of x with two or more other rows, which are given column by column.

    numpy adds term by term, as the compiled loop does, only along an axis that is not the last and not alone.
    """
    scale, offset, degree = kernel.form
    targets, sources = x.T[:, :, None], columns[:, None]
    if degree <= 0:
        differences = np.subtract(targets, sources, order="C")
        power = np.square(differences, out=differences).sum(axis=0) * scale
        if not degree:
            return power_of_two(power)
        root = np.sqrt(0.0 - np.maximum(power, -1e4))
        return (root * np.log(2) + 1.0) * power_of_two(0.0 - root)
    values = base = np.multiply(targets, sources, order="C").sum(axis=0) * scale + offset
    for _ in range(degree - 1):
        values = values * base
    return values


def repeatable_matrix(kernel: Kernel, x: Floats, in_numpy: bool) -> Floats:
    matrix = np.empty((len(x), len(x)))
    if in_numpy:
        columns = np.ascontiguousarray(x.T)
        for rows in parts(len(x), x.size // 2):
            # Up to the diagonal, and mirrored.
            known = slice(0, max(rows.stop, 2))
            matrix[rows, known] = values = values_in_numpy(kernel, x[rows], columns[:, known])
            matrix[known, rows] = values.T
    else:
        from xlregress.core.svr.compiled.evaluation import fill_block, panels_of

        fill_block((*kernel.form, False), x, panels_of(x), matrix)
    return matrix
