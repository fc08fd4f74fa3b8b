"""Estimators from model files, and from scikit-learn's own."""

import copy
import re
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn import svm
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._arrays import dense, floats, to_native
from ._base import BaseSVM
from ._classifiers import SVC, NuSVC
from ._one_class import OneClassSVM
from ._regressors import SVR, NuSVR
from ._types import Array
from ._voting import BaseClassifier

Estimator: TypeAlias = SVC | NuSVC | SVR | NuSVR | OneClassSVM
KINDS: dict[str, type[Estimator]] = {k._task: k for k in (SVC, NuSVC, SVR, NuSVR, OneClassSVM)}
#: What a converted estimator keeps of the original's training.
HISTORY = ("class_weight_", "fit_status_", "n_iter_", "shape_fit_", "support_")
COLUMNS = ("n_features_in_", "feature_names_in_")


def load(path: str | PathLike[str]) -> Estimator:
    """A fitted estimator from a model file, ours or LIBSVM's."""
    model = _native.load(path)
    if not model.takes_numbers:
        raise ValueError(
            f"{path}: the model turns a table's text or gaps into features, "
            "which only the command line and the Rust and C libraries can do for it"
        )
    settings = model.settings()
    places = [str(place) for place in range(len(model.labels))]
    by_place = model.named(places, [])
    estimator = _holding(by_place, settings, _classes(model.labels))
    # A file's ties go as they do wherever else it is read.
    estimator._model = by_place
    # LIBSVM's files, which have no tolerance, do not say how wide the training rows were.
    if "tol" in settings:
        estimator.n_features_in_ = model.features
    if model.feature_names:
        estimator.feature_names_in_ = np.array(model.feature_names, dtype=object)
    return estimator


def _classes(labels: list[str]) -> Array:
    """A file has only the labels' text. Codes such as "007" stay text."""
    whole = r"[+-]?(0|[1-9][0-9]*)"
    if all(re.fullmatch(whole, label) for label in labels):
        return np.array([int(label) for label in labels])
    if all(re.fullmatch(whole + r"(\.[0-9]*)?([eE][+-]?[0-9]+)?", label) for label in labels):
        return np.array([float(label) for label in labels])
    if labels == ["False", "True"]:
        return np.array([False, True])
    return np.array(labels)


def _holding(model: _native.Model, settings: dict[str, Any], classes: Any) -> Estimator:
    estimator = KINDS[settings["task"]]()
    estimator.set_params(**{k: settings[k] for k in estimator.get_params() if k in settings})
    estimator._fit_rows, estimator._refuses_sparse = None, False
    if isinstance(estimator, BaseClassifier):
        estimator._set_classes(classes)
    estimator._adopt(model)
    return estimator


def from_sklearn(fitted: Any) -> Estimator:
    """Converts a fitted SVM, or a pipeline of a `StandardScaler` and one, without training again.

    The SVM may be scikit-learn's or ours. The result predicts from unscaled rows.
    """
    steps = [step for _, step in fitted.steps] if isinstance(fitted, Pipeline) else [fitted]
    *before, last = [step for step in steps if step not in (None, "passthrough")]
    if len(before) > 1 or not all(isinstance(step, StandardScaler) for step in before):
        names = ", ".join(type(step).__name__ for step in before)
        raise TypeError(f"only one StandardScaler can come before the SVM, not {names}")
    estimator: Any = _copied(last) if isinstance(last, BaseSVM) else _converted(last)
    for scaler in before:
        check_is_fitted(scaler)
        if estimator._model.is_scaled or estimator.kernel == "precomputed":
            raise ValueError("the SVM has a scaling of its own, or a precomputed kernel")
        width = scaler.n_features_in_
        means = scaler.mean_ if scaler.with_mean else np.zeros(width)
        deviations = scaler.scale_ if scaler.with_std else np.ones(width)
        estimator._adopt(_native.standardised(estimator._model, list(means), list(deviations)))
        _carry(COLUMNS, scaler, estimator)
    return estimator  # type: ignore[no-any-return]


def _check(fitted: Any) -> None:
    check_is_fitted(fitted)
    if callable(fitted.kernel):
        raise TypeError("a model with a callable kernel cannot be converted")


def _copied(ours: BaseSVM) -> BaseSVM:
    _check(ours)
    return copy.copy(ours)


def _converted(theirs: Any) -> Estimator:
    task = next((task for task in KINDS if isinstance(theirs, getattr(svm, task))), None)
    if task is None:
        raise TypeError(f"{type(theirs).__name__} is none of {', '.join(KINDS)}")
    _check(theirs)
    classes = getattr(theirs, "classes_", ())
    if len(classes) and len(theirs.intercept_) != len(classes) * (len(classes) - 1) // 2:
        raise ValueError("the model lacks a class, whose rows all weighed 0")
    vectors = theirs.support_vectors_
    if theirs.kernel == "precomputed":
        vectors = sp.identity(theirs.shape_fit_[0], format="csr")[theirs.support_]
    # scikit-learn turns LIBSVM's signs round for two classes.
    sign = -1.0 if len(classes) == 2 else 1.0
    slopes = getattr(theirs, "_probA", ())
    kernel = {name: getattr(theirs, name) for name in ("kernel", "degree", "coef0")}
    model = _native.from_libsvm(
        {**kernel, "task": task, "gamma": theirs._gamma},
        to_native(vectors),
        theirs.n_support_.tolist() if len(classes) else [],
        (sign * floats(dense(theirs.dual_coef_))).tolist(),
        (-sign * theirs.intercept_).tolist(),
        (slopes, theirs._probB) if len(slopes) else None,
    )
    settings = {**theirs.get_params(), "task": task, "probability": len(slopes) > 0}
    estimator = _holding(model, settings, classes)
    _carry(HISTORY + COLUMNS, theirs, estimator)
    return estimator


def _carry(names: tuple[str, ...], source: Any, target: Any) -> None:
    for name in names:
        vars(target).pop(name, None)
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))
