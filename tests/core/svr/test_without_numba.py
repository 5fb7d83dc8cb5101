"""Each check runs in a process in which importing numba fails, as it does on Windows without the Visual C++ runtime."""

import subprocess
import sys

import pytest

from tests.support import ROOT

BLOCKED = """
import sys

class Missing:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in ("numba", "llvmlite"):
            raise OSError("Could not find module 'llvmlite.dll'")

sys.meta_path.insert(0, Missing())
import numpy as np, pytest
from scipy.spatial.distance import cdist
from tests.core.svr.problems import *
from xlregress.core import compiler, svr
from xlregress.errors import FitError
assert "llvmlite.dll" in compiler.numba_failure()
svr.compile_kernels()
"""
CHECKS = {
    "hard fits": """
for seed in range(1000, 1015):
    problem = hard_problem(seed, 301, 900)
    assert_optimal(*problem, svr.solve(*problem))
""",
    "thousands of rows": """
(x, y), settings = with_levels(3000), Settings(Kernel("matern", 0.1), 3.0, 0.1)
solution = svr.solve(x, y, settings)
assert_optimal(x, y, settings, solution)
assert svr.predict(settings.kernel, x, solution.dual, solution.intercept, x) == pytest.approx(solution.fitted, abs=1e-9)
assert svr.nearest_distance(x, x, 1, exclude_self=True) == pytest.approx(np.sort(cdist(x, x))[:, 1])
""",
    "tuning": """
from tests.core.svr.test_search import RBF, folds_of, libsvm_rmse
folds = folds_of(*smooth(240, 2))
tuned = svr.tune(folds, RBF, (), (), (), "fast")
assert tuned.rmse == pytest.approx(libsvm_rmse(folds, tuned.settings), rel=0.01)
assert tuned.rmse < libsvm_rmse(folds, Settings(RBF, 1.0, 0.1))
""",
    "the limit": """
(x, y), kernel = smooth(20_001, 2), Kernel("rbf", 1.0)
with pytest.raises(FitError, match="20,001 rows needs numba.*Install"):
    svr.solve(x, y, Settings(kernel, 1.0, 0.1))
sys.platform = "win32"
with pytest.raises(FitError, match="Visual C.. Redistributable") as refusal:
    svr.tune([svr.Fold(x[9:], y[9:], x[:9], y[:9], 1.0)], kernel, (), (), (), "fast")
assert len(str(refusal.value)) <= 255
""",
}


@pytest.mark.parametrize("name", CHECKS)
def test_without_numba(name):
    subprocess.run([sys.executable, "-W", "error::RuntimeWarning", "-c", BLOCKED + CHECKS[name]], cwd=ROOT, check=True)
