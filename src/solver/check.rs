//! The check: every row's sum Kβ from the data, apart from the search's running values.
//!
//! Rows that could set the KKT gap are computed in f64. A row is left at f32 only when a proven
//! bound on its error shows that it cannot, so the gap is the one that f64 gives on all rows.

use super::dual::{Dual, Extremes};
use crate::Result;
use crate::kernel::{Gram, Matrix, Terms, View};
use crate::threads::Threads;

/// Below this many multiply-adds, f64 on every row is quicker than sorting the rows out.
const WORTH_SCREENING: usize = 1 << 20;

/// The sums at the last check, so that the next adds only the terms that have changed.
pub(super) struct Ledger {
    coefficients: Vec<f64>,
    sums: Vec<f64>,
    /// Bounds on the errors of `sums`: 0 for f64, and infinite where nothing is known.
    errors: Vec<f64>,
}

/// One check's view of the problem.
struct Audit<'a> {
    gram: &'a Gram<'a>,
    dual: &'a Dual,
    whole: Terms,
    /// What has changed since the last check, if that is much the shorter.
    change: Option<Terms>,
    threads: Threads<'a>,
}

impl Ledger {
    pub fn new(rows: usize) -> Self {
        Self {
            coefficients: vec![0.0; rows],
            sums: vec![0.0; rows],
            errors: vec![f64::INFINITY; rows],
        }
    }

    /// Overwrites the running `sums`, of which only those at the places `fresh` are up to date.
    /// Returns whether they are now checked: that is skipped if f32 shows a gap above `hopeless`.
    pub fn check(
        &mut self,
        gram: &Gram,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[u32],
        hopeless: f64,
        threads: Threads,
    ) -> Result<bool> {
        let coefficients = dual.coefficients();
        let whole = dual.terms(coefficients.iter().copied());
        let changes = coefficients.iter().zip(&self.coefficients);
        let change = Some(dual.terms(changes.map(|(now, then)| now - then)))
            .filter(|change| !gram.is_linear() && 4 * change.len() < 3 * whole.len());
        self.coefficients = coefficients;
        let work = whole.len() * sums.len() * gram.cost();
        let audit = Audit {
            gram,
            dual,
            whole,
            change,
            threads,
        };
        let mut unsettled: Vec<u32> = (0..sums.len() as u32).collect();

        let single = gram
            .single()
            .filter(|_| work > WORTH_SCREENING && !gram.is_linear());
        if let Some(single) = single {
            // Rows that seem to be near the margin will need f64 anyway.
            let bound = single.error_bound(&audit.whole);
            let near = could_set_gap(dual, sums, fresh, fresh, |place| bound(dual.rows[place]));
            let screened = without(&unsettled, &near);
            self.screen(&audit, &single, &screened)?;
            screened
                .iter()
                .for_each(|&p| sums[p as usize] = self.sums[p as usize]);
            if Extremes::gap(&extremes(dual, sums, &unsettled)) > hopeless {
                near.iter()
                    .for_each(|&p| self.errors[p as usize] = f64::INFINITY);
                return Ok(false);
            }
            self.settle(&audit, &near)?;
            unsettled = could_set_gap(dual, &self.sums, &near, &screened, |place| {
                self.errors[place]
            });
        }
        self.settle(&audit, &unsettled)?;
        sums.copy_from_slice(&self.sums);
        Ok(true)
    }

    /// Brings the rows at `places` up to date in f32.
    fn screen(&mut self, audit: &Audit, single: &View<f32>, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, f64::is_finite) {
            let bound = single.error_bound(terms);
            for &place in &places {
                self.errors[place as usize] += bound(audit.dual.rows[place as usize]);
            }
            self.add(audit, &places, |ids, sums| {
                single.add_sums(terms, ids, sums, audit.threads)
            })?;
        }
        Ok(())
    }

    /// Brings the rows at `places` up to date in f64.
    fn settle(&mut self, audit: &Audit, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, |error| error == 0.0) {
            self.add(audit, &places, |ids, sums| {
                audit.gram.add_sums(terms, ids, sums, audit.threads)
            })?;
        }
        Ok(())
    }

    /// Splits `places` into those that only lack the change, and those that start again from zero.
    fn plan<'a>(
        &mut self,
        audit: &'a Audit,
        places: &[u32],
        good_enough: fn(f64) -> bool,
    ) -> impl Iterator<Item = (&'a Terms, Vec<u32>)> + use<'a> {
        let (kept, anew): (Vec<u32>, Vec<u32>) = (places.iter()).partition(|&&place| {
            audit.change.is_some() && good_enough(self.errors[place as usize])
        });
        for &place in &anew {
            (self.sums[place as usize], self.errors[place as usize]) = (0.0, 0.0);
        }
        let kept = audit.change.as_ref().map(|change| (change, kept));
        kept.into_iter().chain([(&audit.whole, anew)])
    }

    fn add(
        &mut self,
        audit: &Audit,
        places: &[u32],
        compute: impl FnOnce(&[u32], &mut [f64]) -> Result<()>,
    ) -> Result<()> {
        let ids: Vec<u32> = places
            .iter()
            .map(|&p| audit.dual.rows[p as usize])
            .collect();
        let mut sums = vec![0.0; ids.len()];
        compute(&ids, &mut sums)?;
        for (&place, sum) in places.iter().zip(sums) {
            self.sums[place as usize] += sum;
        }
        Ok(())
    }
}

/// The variables of the row at `place`, each as its group and its own extremes.
fn row_extremes(dual: &Dual, sums: &[f64], place: u32) -> impl Iterator<Item = (usize, Extremes)> {
    let variables = (place as usize..dual.variables.len()).step_by(dual.rows.len());
    variables.map(move |v| {
        (
            dual.group(v as u32),
            Extremes::of(&dual.variables[v], sums[place as usize]),
        )
    })
}

/// The extremes among the rows at `places`.
fn extremes(dual: &Dual, sums: &[f64], places: &[u32]) -> [Extremes; 2] {
    let mut groups = [Extremes::NONE; 2];
    for &place in places {
        row_extremes(dual, sums, place).for_each(|(group, own)| groups[group].include(own));
    }
    groups
}

/// The `candidates` that are free or that, within their `error`, reach the extremes of the rows `known`.
fn could_set_gap(
    dual: &Dual,
    sums: &[f64],
    known: &[u32],
    candidates: &[u32],
    error: impl Fn(usize) -> f64,
) -> Vec<u32> {
    let groups = extremes(dual, sums, known);
    let matters = |&place: &u32| {
        let error = error(place as usize);
        row_extremes(dual, sums, place).any(|(group, own)| {
            let is_clear =
                own.rise + error <= groups[group].rise && own.fall - error >= groups[group].fall;
            own.rise == own.fall || !is_clear
        })
    };
    candidates.iter().copied().filter(matters).collect()
}

/// `all` less `some`, both in rising order.
fn without(all: &[u32], some: &[u32]) -> Vec<u32> {
    let mut some = some.iter().peekable();
    all.iter()
        .copied()
        .filter(|place| some.next_if_eq(&place).is_none())
        .collect()
}
