//! The ways to divide rows into training and test rows.

use std::borrow::Cow;
use std::cmp::Reverse;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::truth::Truth;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::train::stratifier::Stratifier;

/// How rows are divided for cross-validation. A count of folds is cut to what the rows allow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Folds {
    /// This many, stratified by class and drawn by the seed. On data with [`Dataset::groups`], it
    /// means [`Folds::Grouped`] by those.
    Stratified(usize),
    /// This many, and each row's group. A group's rows stay together, and the classes are spread
    /// as evenly as that allows.
    Grouped(usize, Vec<u32>),
    /// The rows in order make this many blocks and one more. Each block but the first is tested by
    /// a model of the rows before it.
    Ordered(usize),
    /// Each row's fold, by any numbers. Each fold is tested by a model of the others.
    PerRow(Vec<u32>),
    /// The rows of each split.
    Splits(Vec<Split>),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Stratified(5)
    }
}

/// The rows, from 0, that one model is trained and tested on. Neither list may repeat a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// The rows to train on.
    pub train: Vec<u32>,
    /// The rows to test on.
    pub test: Vec<u32>,
}

impl Folds {
    /// These folds with any groups that `data` has, if they can divide its rows.
    pub(super) fn on(&self, data: &Dataset) -> Result<Cow<'_, Self>> {
        let rows = data.rows().len();
        let wrong =
            |count, things| Error::data(format!("there are {count} {things} for {rows} rows"));
        match self {
            Self::Stratified(..2) | Self::Grouped(..2, _) | Self::Ordered(..2) => {
                Err(Error::Parameter("cross-validation needs at least 2 folds".into()))
            }
            Self::Grouped(_, groups) if groups.len() != rows => Err(wrong(groups.len(), "groups")),
            Self::PerRow(folds) if folds.len() != rows => Err(wrong(folds.len(), "fold numbers")),
            Self::Stratified(count) if data.groups().is_some() => {
                Ok(Cow::Owned(Self::Grouped(*count, data.groups().unwrap_or_default().to_vec())))
            }
            Self::Ordered(_) if data.groups().is_some() => {
                Err(Error::Parameter("ordered folds cannot keep groups together".into()))
            }
            _ => Ok(Cow::Borrowed(self)),
        }
    }

    /// Sets about a `share` of the rows aside, in the way that these folds would.
    pub(super) fn hold_out(&self, share: f64, truth: &Truth, seed: u64) -> Result<Split> {
        let rows = 0..truth.real_rows as u32;
        let mut order: Vec<u32> = rows.clone().filter(|&row| truth.weight(row) > 0.0).collect();
        let wanted = (share * order.len() as f64).round() as usize;
        let mut test = match self {
            Self::Stratified(_) => {
                order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
                order.sort_by_key(|&row| truth.class_of(row));
                (0..wanted).map(|i| order[(2 * i + 1) * order.len() / (2 * wanted)]).collect()
            }
            Self::Grouped(_, groups) => {
                let mut test = Vec::new();
                for group in shuffled_groups(&order, groups, seed) {
                    if test.len() + group.len() / 2 < wanted {
                        test.extend(group);
                    }
                }
                test
            }
            Self::Ordered(_) => order.split_off(order.len() - wanted),
            Self::PerRow(_) | Self::Splits(_) => {
                let fault = "a holdout cannot be drawn from folds that are given row by row";
                return Err(Error::Parameter(fault.into()));
            }
        };
        if test.is_empty() {
            return Err(Error::data(format!(
                "a holdout of {share} is too small for a single row or group"
            )));
        }
        test.sort_unstable();
        Ok(Split { train: rows.filter(|row| test.binary_search(row).is_err()).collect(), test })
    }
}

/// Each of `rows` with its fold, so that every class is split as evenly as can be.
pub(super) fn stratified(rows: &[u32], truth: &Truth, count: usize, seed: u64) -> Vec<(u32, u32)> {
    let mut order = rows.to_vec();
    order.sort_by_key(|&row| truth.class_of(row));
    let classes = order.chunk_by(|&a, &b| truth.class_of(a) == truth.class_of(b));
    let strata: Vec<usize> = classes.map(<[u32]>::len).collect();
    order.into_iter().zip(Stratifier::new(seed).deal(&strata, count.min(rows.len()))).collect()
}

/// Each of `rows` with its fold. Groups go, largest first, to the fold with least of their classes.
pub(super) fn grouped(
    rows: &[u32],
    groups: &[u32],
    truth: &Truth,
    count: usize,
    seed: u64,
) -> Vec<(u32, u32)> {
    let mut groups = shuffled_groups(rows, groups, seed);
    groups.sort_by_key(|group| Reverse(group.len()));
    let totals = truth.class_weights(rows.iter().copied());
    // Each fold's rows, and its share of each class.
    let mut folds = vec![(0, vec![0.0; totals.len()]); count.min(groups.len())];
    let mut dealt = Vec::with_capacity(rows.len());
    for group in groups {
        let share =
            |&row: &u32| (truth.class_of(row), truth.weight(row) / totals[truth.class_of(row)]);
        let overlap = |(size, shares): &(usize, Vec<f64>)| {
            (group.iter().map(share).map(|(class, own)| own * shares[class]).sum::<f64>(), *size)
        };
        let overlaps: Vec<_> = folds.iter().map(overlap).map(Reverse).collect();
        let fold = crate::model::first_greatest(&overlaps);
        folds[fold].0 += group.len();
        group.iter().map(share).for_each(|(class, own)| folds[fold].1[class] += own);
        dealt.extend(group.iter().map(|&row| (row, fold as u32)));
    }
    dealt
}

/// Each of `rows` with its block. The first block takes what is left over.
pub(super) fn ordered(rows: &[u32], count: usize) -> Vec<(u32, u32)> {
    let count = count.min(rows.len() - 1);
    let size = rows.len() / (count + 1);
    let block = |i: usize| count.saturating_sub((rows.len() - 1 - i) / size) as u32;
    rows.iter().enumerate().map(|(i, &row)| (row, block(i))).collect()
}

/// The rows of each group, in an order that does not depend on how the groups are numbered.
fn shuffled_groups(rows: &[u32], groups: &[u32], seed: u64) -> Vec<Vec<u32>> {
    let mut order = rows.to_vec();
    order.sort_by_key(|&row| groups[row as usize]);
    let members = order.chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]);
    let mut members: Vec<Vec<u32>> = members.map(<[u32]>::to_vec).collect();
    members.sort_by_key(|rows| rows[0]);
    members.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    members
}
