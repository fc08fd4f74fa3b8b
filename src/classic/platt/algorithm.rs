//! Choosing a pair and moving it. The order of every operation here is part of the contract.

use super::State;
use crate::classic::pair::{Step, partner_range};
use crate::classic::problem::{Sample, Settings, is_free};

/// Where the algorithm gets free rows, products and sums.
pub(super) trait Lookup {
    /// f(x) + b for a row.
    fn sum(&mut self, alpha: &[f64], row: usize) -> f64;
    /// The products i·i, i·j and j·j.
    fn pair_products(&mut self, i: usize, j: usize) -> [f64; 3];
    /// The first free row from `start` on.
    fn next_free(&self, alpha: &[f64], start: usize) -> Option<usize>;
    /// Visits the free rows in order.
    fn each_free(&self, alpha: &[f64], visit: impl FnMut(usize));
    /// Visits the free rows, with their products with the two rows of `pair`.
    fn each_free_product(
        &mut self,
        alpha: &[f64],
        pair: [usize; 2],
        visit: impl FnMut(usize, [f64; 2]),
    );
    /// Hears that a row's alpha has changed.
    fn moved(&mut self, row: usize, old: f64, new: f64);
}

/// The first row of a pair. Its error holds until a step succeeds, so it is computed once.
pub(super) struct Anchor {
    row: usize,
    error: Option<f64>,
}

impl Anchor {
    pub(super) fn new(row: usize) -> Self {
        Self { row, error: None }
    }
}

/// Each method says whether it moved a pair. `random` stands for the C's `rand`.
pub(super) struct Platt<'a, L> {
    pub(super) sample: Sample<'a>,
    pub(super) settings: Settings,
    pub(super) state: State<'a>,
    pub(super) lookup: L,
}

impl<L: Lookup> Platt<'_, L> {
    /// If `row` breaks the optimality conditions, looks ever more widely for a partner.
    #[inline(always)]
    pub(super) fn examine(&mut self, row: usize, random: &mut impl FnMut() -> u32) -> bool {
        let error = self.error(row);
        let slack = self.sample.y[row] * error;
        let anchor = &mut Anchor { row, error: Some(error) };
        self.settings.violation(self.state.alpha[row], slack) > self.settings.tolerance
            && (self.try_best_partner(anchor, error)
                || self.try_free_partners(anchor, random())
                || self.try_all_partners(anchor, random()))
    }

    /// Tries the free row whose error is furthest from `error`.
    #[inline(always)]
    pub(super) fn try_best_partner(&mut self, anchor: &mut Anchor, error: f64) -> bool {
        let (mut best, mut widest) = (None, 0.0);
        let errors = &*self.state.errors;
        self.lookup.each_free(self.state.alpha, |row| {
            let distance = (error - errors[row]).abs();
            if distance > widest {
                (best, widest) = (Some(row), distance);
            }
        });
        best.is_some_and(|partner| self.step(anchor, partner))
    }

    /// Tries each free row, going round from a random place.
    pub(super) fn try_free_partners(&mut self, anchor: &mut Anchor, draw: u32) -> bool {
        let start = draw as usize % self.sample.rows();
        for (mut from, end) in [(start, self.sample.rows()), (0, start)] {
            while let Some(partner) = self.lookup.next_free(&self.state.alpha[..end], from) {
                if self.step(anchor, partner) {
                    return true;
                }
                from = partner + 1;
            }
        }
        false
    }

    /// Tries every row, going round from a random place.
    pub(super) fn try_all_partners(&mut self, anchor: &mut Anchor, draw: u32) -> bool {
        let start = draw as usize % self.sample.rows();
        ((start..self.sample.rows()).chain(0..start)).any(|partner| self.step(anchor, partner))
    }

    /// Optimises two alphas together.
    #[inline(always)]
    pub(super) fn step(&mut self, anchor: &mut Anchor, j: usize) -> bool {
        let i = anchor.row;
        if i == j || !self.sample.is_labelled(j) {
            return false;
        }
        let same_class = self.sample.y[i] == self.sample.y[j];
        let old = [self.state.alpha[i], self.state.alpha[j]];
        let (low, high) = partner_range(old, same_class, self.settings.c);
        low != high && self.step_within(anchor, j, low, high)
    }

    fn step_within(&mut self, anchor: &mut Anchor, j: usize, low: f64, high: f64) -> bool {
        let Settings { c, tolerance, epsilon } = self.settings;
        let i = anchor.row;
        let (y_i, y_j) = (self.sample.y[i], self.sample.y[j]);
        let (old_i, old_j) = (self.state.alpha[i], self.state.alpha[j]);
        let error_i = anchor.error.unwrap_or_else(|| self.error(i));
        anchor.error = Some(error_i);
        let error_j = self.error(j);
        let [ii, ij, jj] = self.lookup.pair_products(i, j);

        let eta = 2.0 * ij - ii - jj;
        let mut new_j = if eta < -tolerance {
            match old_j + y_j * (error_j - error_i) / eta {
                peak if peak < low => low,
                peak if peak > high => high,
                peak => peak,
            }
        } else {
            // Too flat to divide by: take the better end, if one is clearly better.
            let slope = y_j * (error_i - error_j) - eta * old_j;
            let [at_low, at_high] = [low, high].map(|end| eta / 2.0 * end * end + slope * end);
            if at_low > at_high + epsilon {
                low
            } else if at_high > at_low + epsilon {
                high
            } else {
                old_j
            }
        };
        if (new_j - old_j).abs() < epsilon {
            return false;
        }
        let sign = y_i * y_j;
        let mut new_i = old_i - sign * (new_j - old_j);
        if new_i < 0.0 {
            new_j += sign * new_i;
            new_i = 0.0;
        } else if new_i > c {
            new_j += sign * (new_i - c);
            new_i = c;
        }

        let State { alpha, b, errors } = &mut self.state;
        let (shift_i, shift_j) = (y_i * (new_i - old_i), y_j * (new_j - old_j));
        let step = Step {
            alpha: [new_i, new_j],
            shift: [shift_i, shift_j],
            error: [error_i, error_j],
            products: [ii, ij, jj],
        };
        let new_b = step.threshold(**b, c);
        let shift_b = new_b - **b;
        **b = new_b;
        self.lookup.each_free_product(alpha, [i, j], |row, [with_i, with_j]| {
            errors[row] += shift_i * with_i + shift_j * with_j - shift_b;
        });
        for (row, old, new) in [(i, old_i, new_i), (j, old_j, new_j)] {
            // Not always true, and the main reason why the C can end on a wrong model.
            errors[row] = 0.0;
            alpha[row] = new;
            self.lookup.moved(row, old, new);
        }
        true
    }

    /// f(x) − y, taken on trust from the state if the row is free.
    #[inline(always)]
    fn error(&mut self, row: usize) -> f64 {
        if is_free(self.state.alpha[row], self.settings.c) {
            self.state.errors[row]
        } else {
            self.lookup.sum(self.state.alpha, row) - *self.state.b - self.sample.y[row]
        }
    }
}
