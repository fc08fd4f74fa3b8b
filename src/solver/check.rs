//! The check: every row's sum Kβ from the data, apart from the search's running values.
//!
//! Rows that could set the KKT gap are computed in f64. A row is left at f32 only when a proven
//! bound on its error shows that it cannot, so the gap is the one that f64 gives on all rows.

use super::dual::{Dual, Extremes};
use super::progress::Progress;
use super::submatrix::{SearchMatrix, Storage, SubmatrixF32, SubmatrixF64};
use crate::error::Result;
use crate::kernel::{Bounded, Id, Matrix, Place, Terms, add_at};
use crate::memory::Buffer;
use crate::threads::Threads;

/// Rows screened at a time: in the largest problems, about a second's work.
const ROWS_PER_REPORT: usize = 1 << 16;

/// The sums at the last check, so that the next adds only the terms that have changed.
pub(super) struct Checker<'a> {
    in_f64: SubmatrixF64<'a>,
    progress: &'a Progress<'a>,
    threads: Threads<'a>,
    tolerance: f64,
    coefficients: Buffer<f64>,
    sums: Buffer<f64>,
    /// Bounds on the errors of `sums`: 0 for f64, and infinite where nothing is known.
    errors: Buffer<f64>,
}

/// The terms that one check adds.
struct Update {
    whole: Terms<Place>,
    /// What has changed since the last check, if that is much the shorter.
    change: Option<Terms<Place>>,
}

impl<'a> Checker<'a> {
    pub fn new(
        in_f64: SubmatrixF64<'a>,
        tolerance: f64,
        progress: &'a Progress<'a>,
        threads: Threads<'a>,
    ) -> Self {
        Self {
            in_f64,
            progress,
            threads,
            tolerance,
            coefficients: Buffer::default(),
            sums: Buffer::default(),
            errors: Buffer::default(),
        }
    }

    /// Takes `sums`, made in f64 from the variables as they stand, as those of the last check.
    pub fn enter(&mut self, dual: &Dual, sums: &[f64]) {
        self.coefficients = dual.coefficients().collect();
        self.sums = sums.iter().copied().collect();
        // As good as none, but only the free rows are then kept in f64 as a matter of course.
        self.errors = Buffer::filled(f64::MIN_POSITIVE, sums.len());
        for (v, _) in dual.numbered().filter(|pair| pair.1.is_free()) {
            self.errors[dual.place(v)] = 0.0;
        }
    }

    /// Brings the running `sums` up to date, except at the places `fresh`, where they already are.
    pub fn refresh(
        &mut self,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[Place],
        in_f32: &SubmatrixF32,
    ) -> Result<()> {
        let update = self.open(dual);
        let stale = without(sums.len(), fresh);
        self.screen(&update, in_f32, &stale)?;
        stale.iter().for_each(|&place| sums[place] = self.sums[place]);
        fresh.iter().for_each(|&place| self.errors[place] = f64::INFINITY);
        Ok(())
    }

    /// Overwrites the running `sums` with checked ones. `fresh` are the places of the active rows.
    pub fn check(
        &mut self,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[Place],
        in_f32: Option<&SubmatrixF32>,
    ) -> Result<()> {
        let Some(in_f32) = in_f32 else {
            self.coefficients.truncate(0);
            sums.fill(0.0);
            let whole = Terms::of(dual.coefficients());
            return self.in_f64.add_sums(&whole, &Place::all(sums.len()), sums, self.threads);
        };
        let update = self.open(dual);
        // Free rows give b, and rows that needed f64 last time are likely to again.
        let is_near = |&place: &Place| self.errors[place] == 0.0 || dual.has_free(place);
        // With stored rows the screen is free, and a single pass in f64 is the cheaper.
        let fresh = if in_f32.storage() >= Storage::Stored && update.change.is_none() {
            &[]
        } else {
            fresh
        };
        let near: Vec<Place> = fresh.iter().copied().filter(is_near).collect();
        self.screen(&update, in_f32, &without(sums.len(), &near))?;
        self.settle(&update, &near)?;
        self.settle(&update, &self.doubtful(dual))?;
        sums.copy_from_slice(&self.sums);
        Ok(())
    }

    /// The rows known only in f32 that give b or, for all their error bounds can tell, hold an
    /// extreme. If the objective could be noticeably off, the support vectors too.
    fn doubtful(&self, dual: &Dual) -> Vec<Place> {
        let states = || {
            dual.numbered().map(|(v, variable)| {
                let place = dual.place(v);
                (v, variable.beta, Extremes::of(variable, self.sums[place]), self.errors[place])
            })
        };
        let (mut certain, mut variance) = ([Extremes::NONE; 2], 0.0);
        for (v, beta, own, error) in states() {
            certain[dual.group(v)]
                .include(Extremes { rise: own.rise - error, fall: own.fall + error });
            variance += (beta * error).powi(2);
        }
        // Actual errors are near a thousandth of their bounds.
        let is_accurate =
            variance.sqrt() <= 5.0 * self.tolerance * dual.objective(&self.sums).abs();
        let mut places = Vec::new();
        for (v, beta, own, error) in states() {
            let group = certain[dual.group(v)];
            let is_clear = (own.rise + error <= group.rise) & (own.fall - error >= group.fall);
            if (error != 0.0) & !(is_clear & !own.is_free() & (is_accurate | (beta == 0.0))) {
                places.push(dual.place(v));
            }
        }
        places.sort();
        places.dedup();
        places
    }

    fn open(&mut self, dual: &Dual) -> Update {
        let whole = Terms::of(dual.coefficients());
        let changes = dual.coefficients().zip(&self.coefficients).map(|(now, then)| now - then);
        let change = (!self.coefficients.is_empty()).then(|| Terms::of(changes));
        self.coefficients.truncate(0);
        self.coefficients.extend(dual.coefficients());
        self.sums.resize(dual.rows.len(), 0.0);
        self.errors.resize(dual.rows.len(), f64::INFINITY);
        Update { change: change.filter(|change| 4 * change.len() < 3 * whole.len()), whole }
    }

    /// Brings the rows at `places` up to date in f32.
    fn screen(&mut self, update: &Update, in_f32: &SubmatrixF32, places: &[Place]) -> Result<()> {
        for (terms, places) in self.plan(update, places, f64::is_finite) {
            for places in places.chunks(ROWS_PER_REPORT) {
                let results = in_f32.bounded_sums(terms, places, self.threads)?;
                for (&place, &Bounded { sum, error }) in places.iter().zip(&results) {
                    self.sums[place] += sum;
                    self.errors[place] += error;
                }
                let pass = self.sums.len() as f64 * update.whole.len().max(terms.len()) as f64;
                self.progress.passing(places.len() as f64 * terms.len() as f64 / pass);
            }
        }
        Ok(())
    }

    /// Brings the rows at `places` up to date in f64.
    fn settle(&mut self, update: &Update, places: &[Place]) -> Result<()> {
        for (terms, places) in self.plan(update, places, |error| error == 0.0) {
            add_at(&places, &mut self.sums, |sums| {
                self.in_f64.add_sums(terms, &places, sums, self.threads)
            })?;
        }
        Ok(())
    }

    /// Splits `places` into those that only lack the change, and those that start again from zero.
    fn plan<'t>(
        &mut self,
        update: &'t Update,
        places: &[Place],
        good_enough: fn(f64) -> bool,
    ) -> impl Iterator<Item = (&'t Terms<Place>, Vec<Place>)> + use<'t> {
        let (kept, anew): (Vec<Place>, Vec<Place>) = match update.change {
            Some(_) => places.iter().partition(|&&place| good_enough(self.errors[place])),
            None => (Vec::new(), places.to_vec()),
        };
        for &place in &anew {
            (self.sums[place], self.errors[place]) = (0.0, 0.0);
        }
        let kept = update.change.as_ref().map(|change| (change, kept));
        let parts = kept.into_iter().chain([(&update.whole, anew)]);
        parts.filter(|(terms, places)| terms.len() > 0 && !places.is_empty())
    }
}

/// The places below `count` other than `some`, which rise.
fn without(count: usize, some: &[Place]) -> Buffer<Place> {
    let (mut others, mut next) = (Buffer::with_capacity(count - some.len()), 0);
    for place in some.iter().map(|place| place.get()).chain([count]) {
        others.extend((next..place).map(Place::new));
        next = place + 1;
    }
    others
}
