"""Fast support vector machines with checked answers, as scikit-learn estimators."""

from importlib.metadata import version

from ._classifiers import SVC, NuSVC
from ._convert import from_sklearn, load
from ._one_class import OneClassSVM
from ._regressors import SVR, NuSVR
from ._search import SVCCV, SVRCV

__all__ = ["SVC", "SVCCV", "SVR", "SVRCV", "NuSVC", "NuSVR", "OneClassSVM", "from_sklearn", "load"]
__version__ = version("smo-svm")
