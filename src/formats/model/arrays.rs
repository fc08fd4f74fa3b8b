//! LIBSVM's arrangement of a model's numbers, which its file and its `svm_model` share.

use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Calibration, Decision, ModelParts, Sigmoid, Task, pair_count, pairs};

/// The arrays of LIBSVM's `svm_model` with these names, in its signs: a classifier's decision
/// values are positive for the earlier class.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LibsvmArrays {
    /// A row of one value per support vector: k - 1 rows for k classes, and one for other tasks.
    /// The pair (i, j) keeps class i's coefficients in row j - 1, and class j's in row i.
    pub sv_coef: Vec<Vec<f64>>,
    /// The offset of each decision function.
    pub rho: Vec<f64>,
    /// The slope of each pair's sigmoid, or the scale of a regression's errors.
    pub prob_a: Option<Vec<f64>>,
    /// The offset of each pair's sigmoid.
    pub prob_b: Option<Vec<f64>>,
    /// The marks of one-class probabilities.
    pub prob_density_marks: Option<Vec<f64>>,
}

/// Turns our sign into LIBSVM's, or back. Going by way of 0 never gives -0.
fn other_sign(task: Task, value: f64) -> f64 {
    match task.is_classification() {
        true => 0.0 - value,
        false => 0.0 + value,
    }
}

fn each<T, U>(items: &[T], change: impl Fn(&T) -> U) -> Result<Vec<U>> {
    limits::collect(items.len(), items.iter().map(change))
}

/// How many rows `sv_coef` has.
pub(super) fn coefficient_rows(task: Task, classes: usize) -> usize {
    match task.is_classification() {
        true => classes.saturating_sub(1),
        false => 1,
    }
}

impl LibsvmArrays {
    /// The arrays of a valid model.
    pub fn of(parts: &ModelParts) -> Result<Self> {
        let (task, classes) = (parts.task, parts.classes.len());
        let count = parts.vectors.len();
        let zeros = |_| limits::collect(count, std::iter::repeat_n(0.0, count));
        let mut sv_coef =
            (0..coefficient_rows(task, classes)).map(zeros).collect::<Result<Vec<_>>>()?;
        let (ranges, mut pairs) = (parts.class_ranges(), pairs(classes));
        for decision in &parts.decisions {
            let pair = pairs.next();
            for (&vector, &coefficient) in decision.vectors.iter().zip(&decision.coefficients) {
                let row = match pair {
                    Some((i, j)) if ranges[i].contains(&(vector as usize)) => j - 1,
                    Some((i, _)) => i,
                    None => 0,
                };
                sv_coef[row][vector as usize] = other_sign(task, coefficient);
            }
        }
        let rho = each(&parts.decisions, |d| other_sign(task, d.b))?;
        let mut arrays = Self { sv_coef, rho, ..Self::default() };
        match &parts.calibration {
            Some(Calibration::Sigmoids(sigmoids)) => {
                // Both the decision value and the class change sides, so the slope stays.
                arrays.prob_a = Some(each(sigmoids, |s| s.a)?);
                arrays.prob_b = Some(each(sigmoids, |s| other_sign(task, s.b))?);
            }
            Some(Calibration::Laplace(scale)) => arrays.prob_a = Some(vec![*scale]),
            Some(Calibration::Marks(marks)) => arrays.prob_density_marks = Some(marks.to_vec()),
            None => {}
        }
        Ok(arrays)
    }

    /// The decision functions, without their zero coefficients. `class_sizes` is LIBSVM's `nSV`,
    /// and is not read unless the task classifies.
    pub fn decisions(&self, task: Task, class_sizes: &[usize]) -> Result<Vec<Decision>> {
        let classes = class_sizes.len();
        let (count, vectors) = match task.is_classification() {
            true => {
                let total = (class_sizes.iter()).fold(0usize, |sum, &n| sum.saturating_add(n));
                (pair_count(classes), total)
            }
            false => (1, self.sv_coef.first().map_or(0, Vec::len)),
        };
        if self.rho.len() != count
            || self.sv_coef.len() != coefficient_rows(task, classes)
            || self.sv_coef.iter().any(|row| row.len() != vectors)
        {
            return Err(Error::model(
                "its counts of classes, support vectors and rho values disagree",
            ));
        }
        let decision = |rho: f64, runs: &[(usize, usize, usize)]| -> Result<Decision> {
            let all = runs.iter().flat_map(|&(row, start, size)| {
                (start as u32..).zip(&self.sv_coef[row][start..start + size])
            });
            let used = all.filter(|&(_, &coefficient)| coefficient != 0.0);
            let count = used.clone().count();
            Ok(Decision {
                vectors: limits::collect(count, used.clone().map(|(v, _)| v))?,
                coefficients: limits::collect(count, used.map(|(_, &c)| other_sign(task, c)))?,
                b: other_sign(task, rho),
            })
        };
        if !task.is_classification() {
            return Ok(vec![decision(self.rho[0], &[(0, 0, vectors)])?]);
        }
        let start_of = |end: &mut usize, size: &usize| Some(std::mem::replace(end, *end + size));
        let starts: Vec<usize> = class_sizes.iter().scan(0, start_of).collect();
        let run = |row: usize, class: usize| (row, starts[class], class_sizes[class]);
        let mut decisions = Vec::new();
        limits::reserve(&mut decisions, count)?;
        for ((i, j), &rho) in pairs(classes).zip(&self.rho) {
            decisions.push(decision(rho, &[run(j - 1, i), run(i, j)])?);
        }
        Ok(decisions)
    }

    /// The probability data that `task` uses, if it is there.
    pub fn calibration(&self, task: Task) -> Result<Option<Calibration>> {
        let miscounted = || Error::model("its probability data is incomplete");
        let (a, b) = (self.prob_a.as_deref(), self.prob_b.as_deref());
        if task == Task::OneClass {
            let marks = self.prob_density_marks.as_deref().map(<[f64; 10]>::try_from);
            return Ok((marks.transpose().map_err(|_| miscounted())?).map(Calibration::Marks));
        }
        match (a, b) {
            (None, None) => Ok(None),
            (Some(&[scale]), _) if task.is_regression() => Ok(Some(Calibration::Laplace(scale))),
            (Some(a), Some(b)) if a.len() == b.len() => {
                let b = b.iter().map(|&b| other_sign(task, b));
                let sigmoids = a.iter().zip(b).map(|(&a, b)| Sigmoid { a, b });
                Ok(Some(Calibration::Sigmoids(limits::collect(a.len(), sigmoids)?)))
            }
            _ => Err(miscounted()),
        }
    }
}
