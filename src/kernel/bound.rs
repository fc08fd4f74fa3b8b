//! Sums in single precision, each with a proven bound on its error.

use std::f64::consts::LN_2;

use super::finish::SUM_ROUNDINGS;
use super::{Gram, Kernel, Matrix, Real, Terms, View, counting};
use crate::Result;
use crate::threads::Threads;

/// The roundings of a kernel function itself, and of summing its values.
const FINISHING: f64 = (8 + SUM_ROUNDINGS) as f64;
/// The bounds leave out products of errors. This margin covers them while each is below [`SMALL`].
const MARGIN: f64 = 1.05;
const SMALL: f64 = 0.01;
const WORTH_TWO_PASSES: usize = 200;

impl Gram<'_> {
    /// Each target's sum against `terms`, exact enough to tell which side of `level` it is on.
    pub fn sums_clear_of(
        &self,
        level: f64,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
    ) -> Result<Vec<f64>> {
        let mut sums = vec![(0.0, f64::INFINITY); targets.len()];
        let ids = [&terms.ids, targets].concat();
        if let (Some(view), Some(window)) = (self.single(), self.shared_window(&ids)) {
            let places = counting(ids.len());
            let (own, others) = places.split_at(terms.len());
            let terms = Terms { ids: own.to_vec(), weights: terms.weights.clone() };
            let add_sums = |terms: &Terms, sums: &mut [f64]| {
                window.add_sums(&view, terms, others, sums, threads)
            };
            sums = view.bounded_sums(add_sums, &ids, &terms, others)?;
        }
        let is_clear = |(sum, error): (f64, f64)| (sum - level).abs() > error;
        let doubtful: Vec<usize> = (0..sums.len()).filter(|&i| !is_clear(sums[i])).collect();
        let mut exact = vec![0.0; doubtful.len()];
        self.add_sums(
            terms,
            &Vec::from_iter(doubtful.iter().map(|&i| targets[i])),
            &mut exact,
            threads,
        )?;
        doubtful.into_iter().zip(exact).for_each(|(i, sum)| sums[i].0 = sum);
        Ok(sums.into_iter().map(|sum| sum.0).collect())
    }
}

impl View<'_, f32> {
    /// Each target's sum of kernel values against `terms`, and how far off it can be. Both are
    /// places among the rows `ids`, and `add_sums` adds terms to the targets' sums.
    pub fn bounded_sums(
        &self,
        add_sums: impl Fn(&Terms, &mut [f64]) -> Result<()>,
        ids: &[u32],
        terms: &Terms,
        targets: &[u32],
    ) -> Result<Vec<(f64, f64)>> {
        let points = self.points;
        // Summing each sign apart tells how much has cancelled, which tightens the RBF bound.
        let apart =
            matches!(points.frame.kernel, Kernel::Rbf { .. }) && terms.len() >= WORTH_TWO_PASSES;
        let mut signs = [Terms::with_capacity(terms.len()), Terms::with_capacity(terms.len())];
        let mut total = 0.0;
        for (&id, &weight) in terms.ids.iter().zip(&terms.weights) {
            signs[usize::from(apart && weight < 0.0)].push(id, weight);
            total += weight.abs() * points.size(ids[id as usize]);
        }
        let mut sums = [vec![0.0; targets.len()], vec![0.0; targets.len()]];
        for (terms, sums) in signs.iter().zip(&mut sums).filter(|pair| pair.0.len() > 0) {
            add_sums(terms, sums)?;
        }
        let bounded = |((&target, positive), negative): ((&u32, &f64), &f64)| {
            let target = ids[target as usize];
            let roundings = points.roundings(target);
            let (rate, size) = match points.frame.kernel {
                Kernel::Rbf { .. } => rbf_error(
                    roundings,
                    points.squared_length(target),
                    if apart { positive - negative } else { total },
                    total,
                ),
                Kernel::Polynomial { degree, .. } => {
                    (f64::from(degree) * (roundings + 2.0), total * points.size(target))
                }
                _ => (roundings, total * points.size(target)),
            };
            let rate = (rate + FINISHING) * f32::ROUNDING;
            let error = if rate < SMALL { MARGIN * rate * size } else { f64::INFINITY };
            // Whatever underflows, or meets the floor of `exp2`, is less than this.
            let floor = total * f32::LEAST_EXPONENT.exp2() + f64::from(f32::MIN_POSITIVE);
            (positive + negative, error + floor)
        };
        Ok(targets.iter().zip(&sums[0]).zip(&sums[1]).map(bounded).collect())
    }
}

/// The RBF sum's error, as a number of roundings of a size. `absolute` is Σ |weight| K, or
/// `total` if that is not known, and
/// `total` is Σ |weight|.
///
/// With D = -log2 K, every partial sum of a term's exponent is within D + (|u|² + |v|²) / 2, and
/// |v| ≤ |u| + √(2D), which makes |u|² + |u| √(2D) + 2D. By Jensen's inequality, the mean of D
/// under the weights |weight| K is at most log2(`total` / `absolute`).
#[inline]
fn rbf_error(roundings: f64, squared_length: f64, absolute: f64, total: f64) -> (f64, f64) {
    // The next power of two up, which spares a logarithm.
    let depth = ((total / absolute).to_bits() >> 52) as f64 - 1022.0;
    let depth = depth.clamp(0.0, -f32::LEAST_EXPONENT);
    let partial_sum = squared_length + (2.0 * depth * squared_length).sqrt() + 2.0 * depth;
    (roundings * LN_2 * partial_sum, absolute)
}
