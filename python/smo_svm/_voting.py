"""What the classifiers share: classes, pairs of them, votes and probabilities.

A class that weighs nothing is not in the native model. It keeps its place in every attribute and
result here, and loses against each other class.
"""

from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state, column_or_1d, compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import _ovr_decision_function, check_classification_targets
from sklearn.utils.validation import check_is_fitted

from ._arrays import floats, is_whole_numbers
from ._base import BaseSVM
from ._native import Model
from ._types import Array, ClassWeight, Floats, Seed, Table

#: A value of exactly 0 votes for the later class in scikit-learn, and for the earlier in the
#: library. So a model gets this offset in place of 0, and votes alike in Python and in C.
TIE = float(np.finfo(np.float64).smallest_normal)


class BaseClassifier(ClassifierMixin, BaseSVM):
    break_ties: bool
    class_weight: ClassWeight
    decision_function_shape: Literal["ovr", "ovo"]
    probability: bool | Literal["deprecated"]
    random_state: Seed

    classes_: Array
    class_weight_: Floats

    def _wants_probabilities(self) -> bool:
        # scikit-learn's default is this word, which means False.
        return self.probability != "deprecated" and bool(self.probability)

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        if self.class_weight is not None:
            settings["class_weight"] = self.class_weight_.tolist()
        if self._wants_probabilities():
            seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
            settings.update(probability=True, seed=seed)
        return settings

    def _targets(self, y: Any) -> Floats:
        if not (is_whole := is_whole_numbers(y)):
            y = column_or_1d(y, warn=True)
            check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        if is_whole and 2 * len(classes) > len(y):
            # It has a warning for so many classes.
            check_classification_targets(y)
        self._set_classes(classes)
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=classes, y=y)
        return floats(places)

    def _set_classes(self, classes: Array) -> None:
        if len(classes) < 2:
            raise ValueError(
                f"The number of classes has to be greater than one; got {len(classes)} class"
            )
        self.classes_, self.class_weight_ = classes, np.ones(len(classes))

    def _check_weights(self, targets: Floats | None, weights: Floats) -> None:
        super()._check_weights(targets, weights)
        if np.ptp(np.asarray(targets)[weights > 0]) == 0:
            raise ValueError(
                "Invalid input - all samples with positive weights belong to the same class."
                + (" So the specified nu is infeasible." if self._task == "NuSVC" else "")
            )

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        if not self.intercept_.all():
            self._model = model.lifted(TIE)

    def _describe(self, dual_coef: Floats, intercept: Floats) -> None:
        # The model's labels are places in `classes_`.
        self._places = np.array(self._model.labels, np.intp)
        count = len(self.classes_)
        self.n_support_ = np.zeros(count, np.int32)
        self.n_support_[self._places] = self._model.support_counts
        if len(self._places) < count:
            dual_coef, intercept = self._for_all_classes(dual_coef), self._for_all_pairs(intercept)
            intercept += self._walkovers()
        if count == 2:
            dual_coef, intercept = 0.0 - dual_coef, 0.0 - intercept
        self.dual_coef_, self.intercept_ = dual_coef, intercept

    def _for_all_classes(self, dual_coef: Floats) -> Floats:
        # A support vector has a row for each class but its own.
        own = np.repeat(np.arange(len(self._places)), self._model.class_sizes)
        rows = np.arange(len(dual_coef))[:, None]
        others = self._places[rows + (rows >= own)]
        spread = np.zeros((len(self.classes_) - 1, len(own)))
        np.put_along_axis(spread, others - (others > self._places[own]), dual_coef, axis=0)
        return spread

    def _presence(self) -> tuple[Array, Array]:
        """Whether the model has each pair's earlier class, and its later one."""
        is_present = np.isin(np.arange(len(self.classes_)), self._places)
        earlier, later = np.triu_indices(len(self.classes_), 1)
        return is_present[earlier], is_present[later]

    def _walkovers(self) -> Floats:
        return floats(np.subtract(*self._presence(), dtype=np.float64))

    def _for_all_pairs(self, by_decision: Table) -> Table:
        """Adds zeros, along the first axis, for the pairs that the model lacks."""
        if len(self._places) == len(self.classes_):
            return by_decision
        is_trained = np.logical_and(*self._presence())
        return sp.identity(len(is_trained), np.int8, "csc")[:, is_trained] @ by_decision

    def _signed(self, by_decision: Table) -> Table:
        return by_decision if len(self.classes_) == 2 else self._for_all_pairs(-by_decision)

    def _iterations(self, steps: Array) -> Array:
        steps = steps.clip(max=np.iinfo(np.int32).max).astype(np.int32)
        return np.asarray(self._for_all_pairs(steps))

    def _by_class(self, columns: Floats, absent: float) -> Floats:
        if len(self._places) == len(self.classes_):
            return columns
        spread = np.full((len(columns), len(self.classes_)), absent)
        spread[:, self._places] = columns
        return spread

    def _labels(self) -> list[str]:
        return [str(label) for label in self.classes_[self._places].tolist()]

    def decision_function(self, X: Table) -> Floats:
        """A value for each row of two classes; else one for each class ("ovr") or pair ("ovo")."""
        values = self._evaluate(Model.decision_values, X)
        if len(self.classes_) == 2:
            return values.ravel()
        if self.decision_function_shape == "ovo":
            return floats(self._signed(values.T).T + self._walkovers())
        # These are counts of votes, each moved by less than a third.
        return self._by_class(_ovr_decision_function(values > TIE, values, len(self._places)), -1.0)

    def predict(self, X: Table) -> Array:
        """The class of each row, by the votes of the pairs."""
        if self.break_ties:
            check_is_fitted(self)
            if self.decision_function_shape == "ovo":
                raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
            if len(self.classes_) > 2:
                values = self.decision_function(X)
                return np.asarray(self.classes_.take(values.argmax(axis=1)))
        votes = self._evaluate(Model.predict, X).astype(np.intp)
        return self.classes_.take(self._places.take(votes))

    def _check_probability(self) -> bool:
        if not self._wants_probabilities():
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_check_probability)
    def predict_proba(self, X: Table) -> Floats:
        """Each row's probability of each of `classes_`. It needs `probability=True`."""
        check_is_fitted(self)
        if not self._model.settings()["probability"]:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._by_class(self._evaluate(Model.probabilities, X), 0.0)

    @available_if(_check_probability)
    def predict_log_proba(self, X: Table) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return floats(np.log(self.predict_proba(X)))
