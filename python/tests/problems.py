"""Generated data, and a plain recomputation of the KKT gap."""

from itertools import combinations

import numpy as np
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics.pairwise import rbf_kernel

ESTIMATORS = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]


def classes(count=2, rows=200, **options):
    return make_classification(
        rows, 6, n_informative=4, n_redundant=0, n_classes=count, random_state=0, **options
    )


def numbers(rows=200):
    X, y = make_friedman1(rows, 6, noise=0.5, random_state=0)
    return X, y / 5


def problem(name, count=2):
    return numbers() if "SVR" in name else classes(count)


def values(estimator, X):
    return getattr(estimator, "decision_function", estimator.predict)(X)


def _gap(X, gamma, beta, low, high, up_target, down_target):
    used = beta != 0
    sums = rbf_kernel(X, X[used], gamma=gamma) @ beta[used]
    can_rise, can_fall = beta < high - 1e-9, beta > low + 1e-9
    return (up_target - sums)[can_rise].max() - (down_target - sums)[can_fall].min()


def kkt_gap(model, X, y, weights=None):
    """Of an RBF SVC or SVR with gamma="scale", from its public attributes."""
    bound = model.C * (np.ones(len(y)) if weights is None else weights)
    gamma = 1 / (X.shape[1] * X.var())
    dual = np.zeros((model.dual_coef_.shape[0], len(y)))
    dual[:, model.support_] = model.dual_coef_
    if not hasattr(model, "classes_"):
        beta, tube = dual[0], model.epsilon
        up, down = y - np.where(beta < 0, -tube, tube), y - np.where(beta > 0, tube, -tube)
        return _gap(X, gamma, beta, -bound, bound, up, down)
    places, gaps = np.searchsorted(model.classes_, y), []
    bound = bound * model.class_weight_[places]
    for i, j in combinations(range(len(model.classes_)), 2):
        rows = np.isin(places, (i, j))
        sign = np.where(places == j, 1.0, -1.0)[rows]
        beta = sign * np.abs(np.where(places == i, dual[j - 1], dual[i]))[rows]
        low, high = np.minimum(sign * bound[rows], 0), np.maximum(sign * bound[rows], 0)
        gaps.append(_gap(X[rows], gamma, beta, low, high, sign, sign))
    return max(gaps)
