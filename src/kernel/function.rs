//! The kernel functions, stated plainly for one pair of rows.

use std::cmp::Ordering;

/// The similarity K(u, v) of two rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Kernel {
    /// u·v
    Linear,
    /// (gamma u·v + coef0)^degree
    Polynomial {
        /// The scale of the dot product.
        gamma: f64,
        /// The constant term.
        coef0: f64,
        /// The power.
        degree: u32,
    },
    /// exp(-gamma |u - v|²)
    Rbf {
        /// How fast similarity falls with distance.
        gamma: f64,
    },
    /// tanh(gamma u·v + coef0)
    Sigmoid {
        /// The scale of the dot product.
        gamma: f64,
        /// The constant term.
        coef0: f64,
    },
    /// Column `j` of a row holds its kernel value against training row `j`. A support vector is
    /// a single 1 in its own column, so that u·v looks the value up.
    Precomputed,
}

impl Kernel {
    /// K(u, v), for rows given as (column, value) in rising order of column.
    #[inline]
    pub fn value<C: Ord>(
        self,
        u: impl Iterator<Item = (C, f64)>,
        v: impl Iterator<Item = (C, f64)>,
    ) -> f64 {
        self.of(match self {
            Kernel::Rbf { .. } => Self::squared_distance(u, v),
            _ => sum_over_columns(u, v, |a, b| a * b),
        })
    }

    #[inline]
    pub(crate) fn squared_distance<C: Ord>(
        u: impl Iterator<Item = (C, f64)>,
        v: impl Iterator<Item = (C, f64)>,
    ) -> f64 {
        sum_over_columns(u, v, |a, b| (a - b) * (a - b))
    }

    /// The kernel of a squared distance (RBF) or a dot product (the others).
    #[inline]
    pub(crate) fn of(self, measure: f64) -> f64 {
        match self {
            Kernel::Linear | Kernel::Precomputed => measure,
            Kernel::Polynomial { gamma, coef0, degree } => {
                (gamma * measure + coef0).powi(degree as i32)
            }
            Kernel::Rbf { gamma } => (-gamma * measure).exp(),
            Kernel::Sigmoid { gamma, coef0 } => (gamma * measure + coef0).tanh(),
        }
    }

    /// Gamma, for the kernels that have one.
    pub fn gamma(self) -> Option<f64> {
        match self {
            Kernel::Polynomial { gamma, .. }
            | Kernel::Rbf { gamma }
            | Kernel::Sigmoid { gamma, .. } => Some(gamma),
            Kernel::Linear | Kernel::Precomputed => None,
        }
    }

    /// The constant term, for the kernels that have one.
    pub fn coef0(self) -> Option<f64> {
        match self {
            Kernel::Polynomial { coef0, .. } | Kernel::Sigmoid { coef0, .. } => Some(coef0),
            _ => None,
        }
    }

    /// What is wrong with the kernel's parameters, if anything.
    pub(crate) fn fault(self) -> Option<&'static str> {
        if self.gamma().is_some_and(|g| !(g.is_finite() && g >= 0.0)) {
            Some("gamma must be a finite number of 0 or more")
        } else if self.coef0().is_some_and(|coef0| !coef0.is_finite()) {
            Some("coef0 must be a finite number")
        } else if matches!(self, Kernel::Polynomial { degree, .. } if degree > i32::MAX as u32) {
            Some("the degree is too large")
        } else {
            None
        }
    }
}

/// Sums `term` over every column that either row stores.
#[inline(always)]
fn sum_over_columns<C: Ord>(
    mut u: impl Iterator<Item = (C, f64)>,
    mut v: impl Iterator<Item = (C, f64)>,
    term: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (mut next_u, mut next_v) = (u.next(), v.next());
    let mut sum = 0.0;
    while let (Some((i, a)), Some((j, b))) = (&next_u, &next_v) {
        match i.cmp(j) {
            Ordering::Equal => {
                sum += term(*a, *b);
                (next_u, next_v) = (u.next(), v.next());
            }
            Ordering::Less => {
                sum += term(*a, 0.0);
                next_u = u.next();
            }
            Ordering::Greater => {
                sum += term(0.0, *b);
                next_v = v.next();
            }
        }
    }
    match (next_u, next_v) {
        (Some((_, a)), _) => u.fold(sum + term(a, 0.0), |sum, (_, a)| sum + term(a, 0.0)),
        (_, Some((_, b))) => v.fold(sum + term(0.0, b), |sum, (_, b)| sum + term(0.0, b)),
        _ => sum,
    }
}
