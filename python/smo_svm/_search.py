"""SVCCV and SVRCV: estimators that find their own C, gamma and epsilon."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.utils._param_validation import StrOptions

from . import _native
from ._base import BaseSVM
from ._classifiers import SVC
from ._regressors import SVR, BaseRegressor
from ._run import running
from ._types import Array, ClassWeight, Data, Floats, Kernel, Seed, Table
from ._voting import BaseClassifier

Values: TypeAlias = Sequence[float] | Array | None
Scoring: TypeAlias = str | Callable[..., float] | None
Splits: TypeAlias = list[tuple[Array, Array]]

#: Each parameter that can be searched, and the one that lists its values.
AXES = {"C": "Cs", "gamma": "gammas", "epsilon": "epsilons"}
#: The scorers that follow from one of the library's metrics.
METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "roc_auc": "auc",
    "r2": "rmse",
    "neg_mean_squared_error": "rmse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}


def constraints_like(plain: Any) -> dict[str, Any]:
    own = plain._parameter_constraints
    return {
        **{name: own[name] for name in own if name not in AXES},
        **{AXES[name]: ["array-like", None] for name in own if name in AXES},
        "cv": ["cv_object"],
        "scoring": [StrOptions(set(get_scorer_names())), callable, None],
    }


class BaseSearch(BaseSVM):
    _plain: ClassVar[type[BaseSVM]]
    #: The default scorer, and the metric that guides the search for scorers outside `METRICS`.
    _usual_scoring: ClassVar[str]
    _guide: ClassVar[str]
    cv: Any
    scoring: Scoring

    C_: float
    best_params_: dict[str, float]
    best_score_: float
    cv_results_: dict[str, Any]

    def fit(self, X: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Searches, and then trains on all rows. The rows of a group stay in one fold."""
        self._begin_fit()
        data = self._training_data(X, y, sample_weight)
        splits, settings = self._splits(X, data, groups), self._settings()
        scoring = self.scoring or self._usual_scoring
        points, scores = self._search(data, settings, splits, scoring)
        if scoring not in METRICS:
            scores = self._rescored(X, y, data[2], points, splits)
        self._choose(points, scores)
        return self._train(data, settings | self.best_params_)

    def _splits(self, X: Table, data: Data, groups: Any) -> Splits:
        cv = check_cv(self.cv, data[1], classifier=is_classifier(self))
        if groups is not None and (self.cv is None or np.isscalar(self.cv)):
            cv = (StratifiedGroupKFold if is_classifier(self) else GroupKFold)(cv.n_splits)
        # Indexing checks a split's rows, and takes masks too.
        rows = np.arange(self.shape_fit_[0], dtype=np.uint32)
        return [(rows[train], rows[test]) for train, test in cv.split(X, data[1], groups)]

    def _axis(self, name: str) -> list[float]:
        given = getattr(self, AXES[name], None)
        if given is None:
            return []
        values = np.asarray(given, np.float64)
        is_valid = values > 0 if name == "C" else (values >= 0) & np.isfinite(values)
        if values.ndim != 1 or values.size == 0 or not is_valid.all():
            raise ValueError(f"{AXES[name]} must list one or more values of {name}; got {given!r}")
        return list(values)

    def _search(
        self, data: Data, settings: dict[str, Any], splits: Splits, scoring: Any
    ) -> tuple[list[dict[str, float]], Floats]:
        """The points tried, smoothest first, and a row of the splits' scores for each."""
        axes = (self._axis("C"), self._axis("gamma"), self._axis("epsilon"))
        metric, settings = METRICS.get(scoring, self._guide), {**settings, "probability": False}
        with running(f"{type(self).__name__} search", self.n_jobs, self.verbose) as run:
            trials = _native.search(data, settings, axes, splits, metric, run)
        points = [
            {
                name: value
                for name, value in zip(AXES, trial[:3], strict=True)
                if value is not None and hasattr(self, AXES[name])
            }
            for trial in trials
        ]
        scores = np.array([trial[3] or [None] * len(splits) for trial in trials], np.float64)
        if scoring == "r2":
            return points, _explained(scores**2, data, splits)
        if scoring == "neg_mean_squared_error":
            return points, -(scores**2)
        return points, -scores if metric in ("rmse", "mae") else scores

    def _rescored(
        self, X: Table, y: Any, weights: Floats | None, points: list[dict[str, float]], cv: Splits
    ) -> Floats:
        """Any other scorer needs an estimator for each point and split."""
        plain = self._plain()
        shared = {k: v for k, v in self.get_params().items() if k in plain.get_params()}
        grid = [{name: [value] for name, value in point.items()} for point in points]
        plain.set_params(**shared | {"verbose": False})
        search = GridSearchCV(plain, grid, scoring=self.scoring, cv=cv, refit=False)
        search.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
        return np.column_stack([search.cv_results_[f"split{i}_test_score"] for i in range(len(cv))])

    def _choose(self, points: list[dict[str, float]], scores: Floats) -> None:
        # A split can have too few rows or classes for a score at any point.
        scored = scores[:, ~np.isnan(scores).all(axis=0)]
        if scored.size == 0 or np.isnan(means := scored.mean(axis=1)).all():
            raise ValueError("no point of the search has a score on its splits")
        best = int(np.nanargmax(means))
        self.best_params_, self.best_score_ = points[best], float(means[best])
        self.C_, self.gamma_ = points[best]["C"], points[best].get("gamma")
        self.cv_results_ = {
            "params": points,
            **{f"param_{name}": np.array([p[name] for p in points]) for name in points[0]},
            **{f"split{i}_test_score": column for i, column in enumerate(scores.T)},
            "mean_test_score": means,
            "std_test_score": scored.std(axis=1),
        }

    def score(self, X: Table, y: Any, sample_weight: Any = None) -> float:
        """The score by `scoring`."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(get_scorer(self.scoring or self._usual_scoring)(self, X, y, **weights))


def _explained(squared_errors: Floats, data: Data, splits: Splits) -> Floats:
    """R² for each split whose targets vary."""
    targets = np.asarray(data[1])
    weights = np.ones(len(targets)) if data[2] is None else data[2]
    variances = np.full(len(splits), np.nan)
    for i, (_, test) in enumerate(splits):
        if len(np.unique(targets[test][weights[test] > 0])) > 1:
            variances[i] = np.cov(targets[test], aweights=weights[test], ddof=0)
    # If none does, as when each leaves out one row, the errors still rank the points.
    return 1.0 - squared_errors / (
        (targets.var() or 1.0) if np.isnan(variances).all() else variances
    )


class SVCCV(BaseSearch, BaseClassifier):
    """An `SVC` whose C and gamma are chosen by cross-validation.

    Every combination of `Cs` and `gammas` is tried, and an axis that is `None` is searched for.
    `cv` and `scoring` are as in `GridSearchCV`. The choice is in `C_` and `gamma_`.
    """

    _task, _plain, _usual_scoring, _guide = "SVC", SVC, "accuracy", "balanced_accuracy"
    _parameter_constraints = constraints_like(SVC)

    def __init__(
        self,
        *,
        Cs: Values = None,
        gammas: Values = None,
        cv: Any = None,
        scoring: Scoring = None,
        kernel: Kernel = "rbf",
        degree: int = 3,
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
        self.Cs = Cs
        self.gammas = gammas
        self.cv = cv
        self.scoring = scoring
        self.kernel = kernel
        self.degree = degree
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


class SVRCV(BaseSearch, BaseRegressor):
    """An `SVR` whose C, gamma and epsilon are chosen by cross-validation. See `SVCCV`."""

    _task, _plain, _usual_scoring, _guide = "SVR", SVR, "r2", "rmse"
    _parameter_constraints = constraints_like(SVR)

    def __init__(
        self,
        *,
        Cs: Values = None,
        gammas: Values = None,
        epsilons: Values = None,
        cv: Any = None,
        scoring: Scoring = None,
        kernel: Kernel = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.Cs = Cs
        self.gammas = gammas
        self.epsilons = epsilons
        self.cv = cv
        self.scoring = scoring
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    @property
    def epsilon_(self) -> float:
        """The epsilon that was chosen."""
        return self.best_params_["epsilon"]
