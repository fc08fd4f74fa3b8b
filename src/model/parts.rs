//! A model as plain data.

use super::{Calibration, pair_count};
use crate::data::{Label, Rows, Scaling, Schema};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::limits;

/// What a model does, and how its training is posed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Task {
    /// Classification, with the cost C.
    #[default]
    CSvc,
    /// Classification, with nu bounding the share of margin errors.
    NuSvc,
    /// Telling usual rows (+1) from outliers (-1).
    OneClass,
    /// Regression, with a tube of given width.
    EpsilonSvr,
    /// Regression, with nu setting the tube.
    NuSvr,
}

impl Task {
    /// Whether it predicts one of the training labels.
    pub fn is_classification(self) -> bool {
        matches!(self, Task::CSvc | Task::NuSvc)
    }

    /// Whether C is one of its parameters.
    pub fn has_cost(self) -> bool {
        !matches!(self, Task::NuSvc | Task::OneClass)
    }

    /// Whether nu is one of its parameters.
    pub fn has_nu(self) -> bool {
        !matches!(self, Task::CSvc | Task::EpsilonSvr)
    }

    /// Whether it predicts a number.
    pub fn is_regression(self) -> bool {
        matches!(self, Task::EpsilonSvr | Task::NuSvr)
    }
}

/// f(x) = the sum of `coefficients[i]` × K(x, support vector `vectors[i]`), less `b`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// Rising indices into [`ModelParts::vectors`].
    pub vectors: Vec<u32>,
    /// A coefficient for each of them.
    pub coefficients: Vec<f64>,
    /// The offset.
    pub b: f64,
}

/// How a model was trained. LIBSVM's files do not keep this.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    /// The number of training rows.
    pub rows: usize,
    /// The cost C. For a hard margin, the least C that gives this model.
    pub c: f64,
    /// nu. If nu-SVC had to raise it, the greatest that a pair of classes was trained at.
    pub nu: f64,
    /// The half-width of the regression tube: for nu-SVR, the one that it found.
    pub tube: f64,
    /// The KKT gap that was asked for.
    pub tolerance: f64,
    /// The maximised dual objective, summed over pairs of classes.
    pub objective: f64,
    /// The KKT gap reached, for the worst pair.
    pub kkt_gap: f64,
}

/// Everything that a [`Model`](super::Model) holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelParts {
    /// What it predicts.
    pub task: Task,
    /// The kernel, with its parameters.
    pub kernel: Kernel,
    /// The classes in order; empty unless it classifies.
    pub classes: Vec<Label>,
    /// The support vectors, after scaling, grouped by class. As wide as the training rows.
    pub vectors: Rows<'static>,
    /// How many support vectors each class has.
    pub class_sizes: Vec<usize>,
    /// One for each pair of classes, in the order of [`pairs`](super::pairs), using only those
    /// two classes' vectors and positive for the later class. Other tasks have a single one.
    pub decisions: Vec<Decision>,
    /// Applied to rows before the kernel.
    pub scaling: Option<Scaling>,
    /// Turns decision values into probabilities.
    pub calibration: Option<Calibration>,
    /// The training file's column names.
    pub schema: Schema,
    /// How it was trained, if known.
    pub summary: Option<Summary>,
}

impl ModelParts {
    /// Refuses parts that contradict each other, so that prediction can trust them.
    pub(super) fn check(&self) -> Result<()> {
        limits::check(self.classes.len(), limits::CLASSES, "classes")?;
        match self.fault() {
            Some(fault) => Err(Error::model(format!("the model is not valid: {fault}"))),
            None => Ok(()),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let (classes, features) = (self.classes.len(), self.vectors.features());
        let classifies = self.task.is_classification();
        let decisions = if classifies { pair_count(classes) } else { 1 };
        let sizes = self.class_sizes.iter();
        let grouped = sizes.fold(0usize, |sum, &size| sum.saturating_add(size));
        if classifies == (classes == 0) || self.class_sizes.len() != classes {
            Some("its classes do not suit its task")
        } else if classifies && grouped != self.vectors.len() {
            Some("the support vectors of its classes do not add up to the total")
        } else if self.decisions.len() != decisions {
            Some("it has the wrong number of decision functions")
        } else if !self.decisions_are_sound() {
            Some("a decision function is not finite or uses the wrong support vectors")
        } else if !self.scaling.as_ref().is_none_or(|scaling| {
            let columns = &scaling.columns;
            columns.is_sorted_by(|a, b| a.column < b.column)
                && columns.iter().all(|s| {
                    (s.column as usize) < features && s.shift.is_finite() && s.factor.is_normal()
                })
        }) {
            Some("its scaling is not finite or names the wrong columns")
        } else if !(self.calibration.as_ref()).is_none_or(|c| c.suits(self.task, decisions)) {
            Some("its probability data is not finite or does not suit its task")
        } else if ![0, features].contains(&self.schema.feature_names.len()) {
            Some("it has the wrong number of column names")
        } else if self.schema.preparation.as_ref().is_some_and(|p| !p.suits(features)) {
            Some("the preparation of its table does not give its features")
        } else {
            self.kernel.fault()
        }
    }

    fn decisions_are_sound(&self) -> bool {
        let ranges = self.class_ranges();
        let mut pairs = super::pairs(self.classes.len());
        self.decisions.iter().all(|decision| {
            let pair = pairs.next();
            let allowed = |vector: usize| match pair {
                Some((i, j)) => ranges[i].contains(&vector) || ranges[j].contains(&vector),
                None => vector < self.vectors.len(),
            };
            decision.vectors.len() == decision.coefficients.len()
                && decision.vectors.is_sorted_by(|a, b| a < b)
                && decision.vectors.iter().all(|&v| allowed(v as usize))
                && decision.coefficients.iter().all(|c| c.is_finite())
                && decision.b.is_finite()
        })
    }

    /// Where each class's support vectors lie in [`ModelParts::vectors`].
    pub fn class_ranges(&self) -> Vec<std::ops::Range<usize>> {
        let mut end = 0;
        let range = |&size: &usize| {
            end += size;
            end - size..end
        };
        self.class_sizes.iter().map(range).collect()
    }
}
