"""SVC and NuSVC."""

import warnings
from typing import Any, Literal, Self

from sklearn import svm
from sklearn.utils._param_validation import Hidden, StrOptions

from ._base import constraints_of
from ._types import ClassWeight, Data, Gamma, Kernel, Seed
from ._voting import BaseClassifier

#: scikit-learn is dropping this parameter, and with it its range.
PROBABILITY = {"probability": ["boolean", Hidden(StrOptions({"deprecated"}))]}


class SVC(BaseClassifier):
    """Support vector classification, with the cost `C`.

    It has the parameters and attributes of `sklearn.svm.SVC`, and `n_jobs` and `kkt_gap_`.
    """

    _task = "SVC"
    _parameter_constraints = constraints_of(svm.SVC) | PROBABILITY

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs


class NuSVC(BaseClassifier):
    """Support vector classification, with `nu` bounding the share of margin errors.

    It has the parameters and attributes of `sklearn.svm.NuSVC`, and `n_jobs` and `kkt_gap_`.
    """

    _task = "NuSVC"
    _parameter_constraints = constraints_of(svm.NuSVC) | PROBABILITY

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _train(self, data: Data, settings: dict[str, Any]) -> Self:
        super()._train(data, settings)
        if (used := self._model.settings()["nu"]) > self.nu:
            message = f"nu={self.nu} leaves two classes no margin, and was raised to {used:.3g}."
            warnings.warn(message, stacklevel=3)
        return self
