"""The fewest sentences that hold every fragment: the paper's equation 1, solved exactly."""

import numpy as np

from sumkit.errors import SumkitError
from sumkit.jit import Bools, Ints, kernel


def minimum_cover(holds: Bools) -> Ints:
    """The fewest columns of a fragments × sentences matrix that cover every row. No row may be empty."""
    chosen, rows, columns = _reduce(holds)
    if rows.any():
        from scipy.optimize import Bounds, LinearConstraint, milp

        rest, ones = holds[rows][:, columns], np.ones(columns.sum())
        solved = milp(
            ones,
            constraints=LinearConstraint(rest, lb=1),
            integrality=ones,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        if not solved.success:
            raise SumkitError(f"HiGHS found no cover of the fragments: {solved.message}")
        chosen[columns] = solved.x > 0.5
    return chosen.nonzero()[0]


@kernel
def _reduce(holds: Bools) -> tuple[Bools, Bools, Bools]:
    """The columns that some best cover has, and the rows and columns that are still to be decided."""
    rows, columns = np.ones(holds.shape[0], np.bool_), np.ones(holds.shape[1], np.bool_)
    chosen, by_column = np.zeros(len(columns), np.bool_), holds.T.copy()
    changed = True
    while changed:
        changed = False
        for row in range(len(rows)):
            count = last = 0
            for column in range(len(columns) * rows[row]):
                if columns[column] and holds[row, column]:
                    count, last = count + 1, column
            if count == 1:
                chosen[last], columns[last], changed = True, False, True
                for covered in range(len(rows)):
                    rows[covered] &= not holds[covered, last]
        # A sentence can go if another holds all that it does. Going backwards keeps the earlier of equals.
        for column in range(len(columns) - 1, -1, -1):
            for other in range(len(columns) * columns[column]):
                if other != column and columns[other] and _within(by_column[column], by_column[other], rows):
                    columns[column], changed = False, True
                    break
        # A fragment can go if covering another would cover it too.
        for row in range(len(rows)):
            for other in range(len(rows) * rows[row]):
                if other != row and rows[other] and _within(holds[other], holds[row], columns):
                    rows[row], changed = False, True
                    break
    return chosen, rows, columns


@kernel
def _within(inner: Bools, outer: Bools, live: Bools) -> bool:
    for i in range(len(inner)):  # noqa: SIM110 (Numba compiles no generators)
        if inner[i] and live[i] and not outer[i]:
            return False
    return True
