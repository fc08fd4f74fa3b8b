//! The training and test rows of each model that cross-validation fits.

use super::folds::{self, Folds, Split};
use super::truth::Truth;
use crate::error::{Error, Result};

pub(super) struct Splits {
    /// Those that any split trains or tests on, in order.
    rows: Vec<u32>,
    /// The fold or block of every row of the data.
    fold_of: Vec<u32>,
    tests: Vec<Vec<u32>>,
    training: Training,
}

/// Folds are not spelt out, because a fold for each row would take the square of the rows.
enum Training {
    OtherFolds,
    EarlierBlocks,
    Listed(Vec<Vec<u32>>),
}

impl Splits {
    /// Divides `rows`, which rise, by `folds` that come from [`Folds::on`].
    pub fn new(folds: &Folds, rows: Vec<u32>, truth: &Truth, seed: u64) -> Result<Self> {
        let weighing: Vec<u32> = rows.iter().copied().filter(|&r| truth.weight(r) > 0.0).collect();
        if weighing.len() < 2 {
            return Err(Error::data("cross-validation needs at least 2 rows"));
        }
        let dealt = match folds {
            Folds::Stratified(count) => folds::stratified(&weighing, truth, *count, seed),
            Folds::Grouped(count, groups) => folds::grouped(&weighing, groups, truth, *count, seed),
            Folds::Ordered(count) => folds::ordered(&weighing, *count),
            Folds::PerRow(numbers) => {
                let mut known = numbers.clone();
                known.sort_unstable();
                known.dedup();
                let fold = |number| known.partition_point(|other| other < number) as u32;
                (0..).zip(numbers.iter().map(fold)).collect()
            }
            Folds::Splits(splits) => return Self::listed(splits, truth.real_rows),
        };
        // Rows without weight are never trained on, so any fold can predict them.
        let mut fold_of = vec![0; truth.real_rows];
        dealt.iter().for_each(|&(row, fold)| fold_of[row as usize] = fold);
        let mut tests = vec![Vec::new(); fold_of.iter().max().map_or(0, |&last| last as usize + 1)];
        rows.iter().for_each(|&row| tests[fold_of[row as usize] as usize].push(row));
        let training = match folds {
            _ if tests.len() < 2 => {
                return Err(Error::data("all the rows are in one group or fold, and it takes two"));
            }
            Folds::Ordered(_) => {
                tests.remove(0);
                Training::EarlierBlocks
            }
            _ => Training::OtherFolds,
        };
        Ok(Self { rows, fold_of, tests, training })
    }

    /// The caller's own splits of `count` rows.
    pub fn listed(splits: &[Split], count: usize) -> Result<Self> {
        if splits.is_empty() {
            return Err(Error::Parameter("cross-validation needs at least 1 split".into()));
        }
        let (mut is_used, mut fold_of) = (vec![false; count], vec![0; count]);
        let (mut trains, mut tests) = (Vec::new(), Vec::new());
        for (number, split) in (0..).zip(splits) {
            let mut checked = |rows: &[u32], kind: &str| {
                let mut rows = rows.to_vec();
                rows.sort_unstable();
                let fault = match (rows.last(), rows.windows(2).find(|pair| pair[0] == pair[1])) {
                    (None, _) => format!("has no {kind} rows"),
                    (Some(&last), _) if last as usize >= count => {
                        format!("has {kind} row {last}, but there are {count} rows")
                    }
                    (_, Some(pair)) => format!("has {kind} row {} twice", pair[0]),
                    _ => {
                        rows.iter().for_each(|&row| is_used[row as usize] = true);
                        return Ok(rows);
                    }
                };
                Err(Error::data(format!("split {number} {fault}")))
            };
            trains.push(checked(&split.train, "training")?);
            tests.push(checked(&split.test, "test")?);
            split.test.iter().for_each(|&row| fold_of[row as usize] = number);
        }
        let rows = (0..count as u32).filter(|&row| is_used[row as usize]).collect();
        Ok(Self { rows, fold_of, tests, training: Training::Listed(trains) })
    }

    /// Has row `i + offset` tested wherever row `i` is.
    pub fn also_test(&mut self, offset: usize) {
        for rows in &mut self.tests {
            rows.extend(rows.clone().iter().map(|row| row + offset as u32));
        }
    }

    pub fn count(&self) -> usize {
        self.tests.len()
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn fold_of(&self) -> &[u32] {
        &self.fold_of
    }

    /// Each split's test rows, in order.
    pub fn tests(&self) -> &[Vec<u32>] {
        &self.tests
    }

    /// A split's training rows, in order.
    pub fn train(&self, split: usize) -> Vec<u32> {
        let of_folds = |is_seen: &dyn Fn(usize) -> bool| {
            let rows = self.rows.iter().copied();
            rows.filter(|&row| is_seen(self.fold_of[row as usize] as usize)).collect()
        };
        match &self.training {
            Training::OtherFolds => of_folds(&|fold| fold != split),
            Training::EarlierBlocks => of_folds(&|block| block <= split),
            Training::Listed(trains) => trains[split].clone(),
        }
    }
}
