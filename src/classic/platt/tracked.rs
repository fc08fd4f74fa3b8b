//! The lookup of a whole run, during which the data cannot change: it keeps lists of the rows
//! that matter and, where that pays, their products.

use super::algorithm::Lookup;
use super::gram::Gram;
use crate::classic::problem::{Sample, is_free};
use crate::classic::products::{fold_products, pair_products};
use crate::classic::scan::sum_over;

pub(super) struct Tracked<'a> {
    sample: Sample<'a>,
    c: f64,
    /// The rows whose alpha is above 0.
    support: RowSet,
    /// The rows whose alpha is neither 0 nor C: the free ones, and any that rounding put outside.
    unbound: RowSet,
    gram: Option<Gram<'a>>,
}

impl<'a> Tracked<'a> {
    /// For alphas that are all 0.
    pub(super) fn new(sample: Sample<'a>, c: f64) -> Self {
        Self {
            sample,
            c,
            support: RowSet::default(),
            unbound: RowSet::default(),
            gram: Gram::if_worthwhile(sample),
        }
    }

    /// The first row from `start` on whose alpha is neither 0 nor C.
    pub(super) fn next_unbound(&self, start: usize) -> Option<usize> {
        self.unbound.starting_at(start).next()
    }
}

impl Lookup for Tracked<'_> {
    fn sum(&mut self, alpha: &[f64], row: usize) -> f64 {
        let (sample, support) = (self.sample, self.support.iter());
        match &mut self.gram {
            Some(gram) => gram.sum(alpha, support, row),
            None => sum_over(sample, alpha, support, sample.row(row)),
        }
    }

    fn pair_products(&mut self, i: usize, j: usize) -> [f64; 3] {
        (self.gram.as_ref().and_then(|gram| gram.pair_products(i, j)))
            .unwrap_or_else(|| pair_products(self.sample.row(i), self.sample.row(j)))
    }

    fn next_free(&self, alpha: &[f64], start: usize) -> Option<usize> {
        (self.unbound.starting_at(start))
            .take_while(|&row| row < alpha.len())
            .find(|&row| is_free(alpha[row], self.c))
    }

    fn each_free(&self, alpha: &[f64], visit: impl FnMut(usize)) {
        self.unbound.free(alpha, self.c).for_each(visit);
    }

    fn each_free_product(
        &mut self,
        alpha: &[f64],
        pair: [usize; 2],
        mut visit: impl FnMut(usize, [f64; 2]),
    ) {
        let free = self.unbound.free(alpha, self.c);
        if let Some(gram) = &mut self.gram {
            let [with_i, with_j] = gram.lines_of_moving(pair);
            free.for_each(|row| visit(row, [with_i[row], with_j[row]]));
        } else {
            let points = pair.map(|row| self.sample.row(row));
            fold_products(self.sample, free, points, (), move |(), row, products| {
                visit(row, products)
            });
        }
    }

    fn moved(&mut self, row: usize, old: f64, new: f64) {
        let is_unbound = |alpha| alpha != 0.0 && alpha != self.c;
        if (old > 0.0) != (new > 0.0) {
            self.support.toggle(row);
        }
        if is_unbound(old) != is_unbound(new) {
            self.unbound.toggle(row);
        }
    }
}

/// Rows in rising order, which is the order that the C sums them in.
#[derive(Default)]
struct RowSet(Vec<usize>);

impl RowSet {
    fn toggle(&mut self, row: usize) {
        match self.0.binary_search(&row) {
            Ok(place) => drop(self.0.remove(place)),
            Err(place) => self.0.insert(place, row),
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().copied()
    }

    fn starting_at(&self, start: usize) -> impl Iterator<Item = usize> {
        let place = self.0.partition_point(|&row| row < start);
        self.0[place..].iter().copied()
    }

    fn free(&self, alpha: &[f64], c: f64) -> impl Iterator<Item = usize> {
        self.iter().filter(move |&row| is_free(alpha[row], c))
    }
}
