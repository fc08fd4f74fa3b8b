//! Lists of rows.

use std::collections::BTreeMap;

use crate::memory::Buffer;

/// Rows with a weight each.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    pub ids: Vec<u32>,
    pub weights: Vec<f64>,
}

impl Terms {
    /// The `weights` that are not zero, numbered from 0.
    pub fn of(weights: impl ExactSizeIterator<Item = f64>) -> Self {
        let (mut ids, mut kept, mut count) =
            (Buffer::zeros(weights.len()), Buffer::zeros(weights.len()), 0);
        for (id, weight) in (0..).zip(weights) {
            (ids[count], kept[count]) = (id, weight);
            count += usize::from(weight != 0.0);
        }
        Self { ids: ids[..count].to_vec(), weights: kept[..count].to_vec() }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { ids: Vec::with_capacity(capacity), weights: Vec::with_capacity(capacity) }
    }

    pub fn push(&mut self, id: u32, weight: f64) {
        self.ids.push(id);
        self.weights.push(weight);
    }

    /// These terms less `others`.
    pub fn less(&self, others: &Self) -> Self {
        let mut weights = BTreeMap::from_iter(self.ids.iter().copied().zip(self.weights.clone()));
        for (&id, weight) in others.ids.iter().zip(&others.weights) {
            *weights.entry(id).or_default() -= weight;
        }
        let (ids, weights) = weights.into_iter().filter(|term| term.1 != 0.0).unzip();
        Self { ids, weights }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }
}

/// The `values` at `places`.
pub(crate) fn pick(values: &[u32], places: &[u32]) -> Vec<u32> {
    places.iter().map(|&place| values[place as usize]).collect()
}

/// Lets `add` add to the `sums` of only those `targets` whose numbers are `wanted`.
pub(crate) fn add_to_some<R>(
    targets: &[u32],
    sums: &mut [f64],
    wanted: impl Fn(usize) -> bool,
    add: impl FnOnce(&[u32], &mut [f64]) -> R,
) -> R {
    let some: Vec<u32> = (0..targets.len() as u32).filter(|&i| wanted(i as usize)).collect();
    add_at(&some, sums, |sums| add(&pick(targets, &some), sums))
}

/// Lets `add` add to the `sums` at `places`, as if they lay together.
pub(crate) fn add_at<R>(places: &[u32], sums: &mut [f64], add: impl FnOnce(&mut [f64]) -> R) -> R {
    let mut changes = Buffer::zeros(places.len());
    let result = add(&mut changes);
    for (&place, change) in places.iter().zip(&changes) {
        sums[place as usize] += change;
    }
    result
}

/// 0, 1, 2 …
pub(crate) fn counting(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}
