//! Sparse vectors of coefficients.

use std::collections::BTreeMap;

use crate::memory::Buffer;

use super::index::{Id, pick};

/// Rows with a weight each: by their numbers, or by their [`Place`](super::Place)s.
#[derive(Clone, Default)]
pub(crate) struct Terms<I = u32> {
    pub ids: Vec<I>,
    pub weights: Vec<f64>,
}

impl<I: Id> Terms<I> {
    /// The `weights` that are not zero, numbered from 0.
    pub fn of(weights: impl ExactSizeIterator<Item = f64>) -> Self {
        let (mut ids, mut kept, mut count) =
            (Buffer::<u32>::zeros(weights.len()), Buffer::zeros(weights.len()), 0);
        for (id, weight) in weights.enumerate() {
            (ids[count], kept[count]) = (id as u32, weight);
            count += usize::from(weight != 0.0);
        }
        let ids = ids[..count].iter().map(|&id| I::new(id as usize)).collect();
        Self { ids, weights: kept[..count].to_vec() }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { ids: Vec::with_capacity(capacity), weights: Vec::with_capacity(capacity) }
    }

    pub fn push(&mut self, id: I, weight: f64) {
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

    /// The same terms, with `names[id]` for each id.
    pub fn renamed<J: Copy>(&self, names: &[J]) -> Terms<J> {
        Terms { ids: pick(names, &self.ids), weights: self.weights.clone() }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }
}
