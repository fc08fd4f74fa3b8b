"""SVR and NuSVR."""

from sklearn import svm
from sklearn.base import RegressorMixin

from ._base import BaseSVM, constraints_of
from ._native import Model
from ._types import Floats, Gamma, Kernel, Table


class BaseRegressor(RegressorMixin, BaseSVM):
    def predict(self, X: Table) -> Floats:
        """The value of each row."""
        return self._evaluate(Model.predict, X)


class SVR(BaseRegressor):
    """Support vector regression, where errors up to `epsilon` cost nothing.

    It has the parameters and attributes of `sklearn.svm.SVR`, and `n_jobs` and `kkt_gap_`.
    """

    _task = "SVR"
    _parameter_constraints = constraints_of(svm.SVR)

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs


class NuSVR(BaseRegressor):
    """Support vector regression, with `nu` setting the tube.

    It has the parameters and attributes of `sklearn.svm.NuSVR`, and `n_jobs` and `kkt_gap_`.
    """

    _task = "NuSVR"
    _parameter_constraints = constraints_of(svm.NuSVR)

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs
