//! Prediction for one row, straight from the caller's nodes.

use super::abi::Nodes;
use super::arrays::{ModelArrays, Odds};
use super::kernel_row::{self, with_zeros};
use crate::ffi::status::Failure;
use crate::model::{Sigmoid, Task, couple, first_greatest, usual_probability, vote};

impl ModelArrays<'_> {
    /// Fills in the decision values, and returns the prediction.
    ///
    /// # Safety
    /// Each support vector is NULL or has an end.
    pub unsafe fn predict(&self, row: Nodes, values: &mut [f64]) -> Result<f64, Failure> {
        with_zeros(self.vectors.len(), |kernel| {
            // SAFETY: the caller vouches for the vectors.
            let nodes = |&vector| unsafe { Nodes::new(vector, "a support vector") };
            kernel_row::fill(self.kernel, row, self.vectors.iter().map(nodes), kernel)?;
            self.decision_values(kernel, values);
            Ok::<_, Failure>(())
        })?;
        Ok(match self.task {
            Task::CSvc | Task::NuSvc => {
                let earlier_wins = values.iter().map(|&f| f > 0.0);
                self.labels[vote(self.labels.len(), earlier_wins.map(|wins| !wins))].into()
            }
            Task::OneClass if values[0] > 0.0 => 1.0,
            Task::OneClass => -1.0,
            Task::EpsilonSvr | Task::NuSvr => values[0],
        })
    }

    /// Fills `p` from the decision values. Returns the most probable label, if it has labels.
    pub fn probabilities(&self, odds: &Odds, values: &[f64], p: &mut [f64]) -> Option<f64> {
        match *odds {
            Odds::Sigmoids { a, b } => {
                let sigmoids = a.iter().zip(b).map(|(&a, &b)| Sigmoid { a, b: -b });
                couple(sigmoids.zip(values).map(|(s, &f)| s.at(-f)), p);
                return Some(self.labels[first_greatest(p)].into());
            }
            Odds::Marks(marks) => {
                let usual = usual_probability(marks, values[0]);
                p.copy_from_slice(&[usual, 1.0 - usual]);
            }
            Odds::Laplace(_) => {}
        }
        None
    }

    #[inline(always)]
    fn decision_values(&self, kernel: &[f64], values: &mut [f64]) {
        let add = |sum: f64, row: usize, start: usize, size: usize| {
            let terms = self.coefficients(row)[start..][..size].iter();
            (terms.zip(&kernel[start..])).fold(sum, |sum, (c, k)| sum + c * k)
        };
        if self.sizes.is_empty() {
            values[0] = add(0.0, 0, 0, kernel.len()) - self.rho[0];
        }
        let groups = self.sizes.iter().enumerate().scan(0, |end, (class, &size)| {
            *end += size as usize;
            Some((class, *end - size as usize, size as usize))
        });
        let mut functions = values.iter_mut().zip(self.rho);
        let mut rest = groups;
        while let Some((i, start_i, size_i)) = rest.next() {
            for ((j, start_j, size_j), (value, rho)) in rest.clone().zip(&mut functions) {
                *value = add(add(0.0, j - 1, start_i, size_i), i, start_j, size_j) - rho;
            }
        }
    }
}
