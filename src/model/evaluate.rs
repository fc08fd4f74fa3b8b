//! Decision values for batches of rows.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::many::{self, Many};
use super::{Decision, Hyperplane, ModelParts};
use crate::control::Control;
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::kernel::{
    BATCH, BATCH_POINTS, Coordinates, Expansion, ExpansionSet, Kernel, Normal, PackedExpansion,
    Points,
};
use crate::memory::{self, Few, Footprint};
use crate::threads::Threads;

/// From this many multiply-adds, signs are found in f32 wherever its proven error allows.
const WORTH_F32: usize = 1 << 22;
/// One row that takes less work than this allocates next to nothing.
const WORTH_A_SCRATCH: usize = 1 << 17;
/// A linear model keeps a vector for each decision function, unless that takes this many weights
/// more than a few copies of its support vectors.
const FEW_WEIGHTS: usize = 1 << 20;
/// Past this many decision functions, a whole batch's sums would outgrow the caches.
const MOST_BATCHED_DECISIONS: usize = 5000;

/// The support vectors in the form that predicts fastest.
pub(super) enum Evaluator {
    /// A linear model: one vector for each decision function.
    Normals(Vec<Normal>),
    /// One decision function, summed as its kernel values are made.
    One(Coordinates, Box<PackedExpansion>),
    /// Several, which share each support vector's kernel value.
    Several(Coordinates, ExpansionSet),
    Many(Box<Many>),
}

/// What is found for one row.
pub(super) enum Found<'a> {
    Values(&'a [f64]),
    /// In place of [`Needed::Signs`]: the class that they would vote for.
    Winner(usize),
}

/// How much of the decision values is needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needed {
    Values,
    Signs,
}

/// A model's way to its decision values, for one call.
struct Job<'a> {
    evaluator: &'a Evaluator,
    parts: &'a ModelParts,
    needed: Needed,
}

impl Evaluator {
    pub fn new(parts: &ModelParts) -> Result<Self> {
        memory::guarded(parts.vectors.footprint(), || Ok(Self::pack(parts)))
    }

    fn pack(parts: &ModelParts) -> Self {
        let (vectors, decisions) = (&parts.vectors, &parts.decisions);
        let normals_size = decisions.len() * vectors.features().min(vectors.stored_values());
        let kernel = match parts.kernel {
            Kernel::Linear if normals_size <= FEW_WEIGHTS + 4 * vectors.stored_values() => {
                memory::claim(decisions.len() * size_of::<Normal>());
                return Self::Normals(decisions.iter().map(|d| normal(parts, d)).collect());
            }
            // The same function, but its coordinates are not centred.
            Kernel::Linear => Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree: 1 },
            kernel => kernel,
        };
        let coordinates = Coordinates::new(kernel, vectors);
        if decisions.len() == 1 {
            return Self::One(coordinates, Box::default());
        } else if decisions.len() > MOST_BATCHED_DECISIONS {
            return Self::Many(Box::new(Many::new(coordinates, vectors)));
        }
        let sums = decisions.iter().map(|d| (&d.vectors[..], &d.coefficients[..]));
        let set = ExpansionSet::new(&coordinates, vectors, sums);
        Self::Several(coordinates, set)
    }

    /// Hands `finish` what is found for each row, and that row's equal share of `out`.
    pub fn run<T: Send>(
        &self,
        parts: &ModelParts,
        rows: &Rows,
        needed: Needed,
        control: &Control,
        out: &mut [T],
        finish: &(impl Fn(Found, &mut [T]) + Sync),
    ) -> Result<()> {
        check_width(parts, rows)?;
        let decisions = parts.decisions.len();
        let per_row = |coordinates: &Coordinates| 2 * coordinates.cost() * parts.vectors.len();
        let work = match self {
            Self::Normals(_) => (8 * decisions).saturating_mul(rows.stored_values() + rows.len()),
            Self::One(coordinates, _) | Self::Several(coordinates, _) => {
                per_row(coordinates).saturating_mul(rows.len())
            }
            Self::Many(many) => (per_row(&many.coordinates) + decisions).saturating_mul(rows.len()),
        };
        let is_cheap = matches!(self, Self::One(..)) && work < WORTH_F32;
        let needed = if is_cheap { Needed::Values } else { needed };
        let job = Job { evaluator: self, parts, needed };
        let run = |control: &Control, ids: &[u32], share: usize, out: &mut [T]| {
            control.check_cancelled()?;
            if let (Self::Many(many), Needed::Signs) = (self, needed) {
                let winners = job.scaled(rows, ids, |rows, ids| many.winners(parts, rows, ids))?;
                for ((winner, &id), out) in winners.into_iter().zip(ids).zip(out.chunks_mut(share))
                {
                    finish(Found::Winner(winner.ok_or_else(|| too_large(id))?), out);
                }
                return Ok(());
            }
            let values = &mut Few::<f64, 8>::zeros(ids.len() * decisions)[..];
            job.values(rows, ids, values)?;
            for i in 0..ids.len() {
                finish(
                    Found::Values(&values[i * decisions..][..decisions]),
                    &mut out[i * share..][..share],
                );
            }
            Ok(())
        };
        if out.is_empty() {
            return Ok(());
        } else if rows.len() == 1 && work < WORTH_A_SCRATCH && self.is_packed() {
            return run(control, &[0], out.len(), out);
        }
        let (share, failure) = (out.len() / rows.len(), OnceLock::new());
        let batch = if decisions > MOST_BATCHED_DECISIONS { many::BATCH } else { BATCH };
        // One row cannot be shared among threads.
        let control =
            &Control { threads: if rows.len() == 1 { 1 } else { control.threads }, ..*control };
        let footprint = Footprint { copy: 0, ..parts.vectors.footprint() };
        Threads::run(control, work as f64, footprint, |threads| {
            let mut run_all = || {
                threads.pieces(out, batch * share, |start, out| {
                    let ids: SmallVec<[u32; BATCH]> =
                        ((start / share) as u32..).take(out.len() / share).collect();
                    _ = run(&threads.control, &ids, share, out).map_err(|error| failure.set(error));
                });
            };
            match (self, needed) {
                (Self::One(coordinates, packed), Needed::Signs) if threads.are_several() => {
                    threads
                        .both(run_all, || packed.expect_doubts(only_expansion(coordinates, parts)));
                }
                _ => run_all(),
            }
            Ok(())
        })?;
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Whether exact values need nothing more to be packed.
    fn is_packed(&self) -> bool {
        !matches!(self, Self::One(_, packed) if !packed.has_exact())
    }
}

impl Job<'_> {
    /// Runs `job` on the rows `ids` as the model's scaling leaves them.
    #[inline]
    fn scaled<R>(
        &self,
        rows: &Rows,
        ids: &[u32],
        job: impl FnOnce(&Rows, &[u32]) -> R,
    ) -> Result<R> {
        let Some(scaling) = &self.parts.scaling else { return Ok(job(rows, ids)) };
        let overflows = |&id: &u32| scaling.apply_to(rows, [id].into_iter()).is_err();
        let scaled = (scaling.apply_to(rows, ids.iter().copied()))
            .map_err(|_| too_large(ids.iter().copied().find(overflows).unwrap_or(ids[0])))?;
        Ok(job(&scaled, &BATCH_POINTS[..ids.len()]))
    }

    /// Writes the decision values of the rows `ids` over zeros, row by row.
    fn values(&self, rows: &Rows, ids: &[u32], values: &mut [f64]) -> Result<()> {
        let decisions = &self.parts.decisions;
        self.scaled(rows, ids, |rows, ids| self.add_sums(rows, ids, values))?;
        for (value, decision) in values.iter_mut().zip(decisions.iter().cycle()) {
            *value -= decision.b;
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(too_large(ids[at / decisions.len()])),
            None => Ok(()),
        }
    }

    fn add_sums(&self, rows: &Rows, ids: &[u32], sums: &mut [f64]) {
        let ModelParts { vectors, decisions, .. } = self.parts;
        match self.evaluator {
            Evaluator::Normals(normals) => {
                let mut buffer = Vec::new();
                for (&id, sums) in ids.iter().zip(sums.chunks_mut(normals.len().max(1))) {
                    let row = rows.stored_row(id as usize).widened(&mut buffer);
                    sums.iter_mut().zip(normals).for_each(|(sum, normal)| *sum += normal.dot(row));
                }
            }
            Evaluator::One(coordinates, packed) => {
                let (sum, b) = (only_expansion(coordinates, self.parts), decisions[0].b);
                match self.needed {
                    Needed::Values => packed.add_exact(sum, rows, ids, sums),
                    Needed::Signs => packed.write_clear_of(b, sum, rows, ids, sums),
                }
            }
            Evaluator::Several(coordinates, set) => {
                let points = Points::new(coordinates, rows, Some(ids));
                set.sums(vectors, &points, &BATCH_POINTS[..ids.len()], sums);
            }
            Evaluator::Many(many) => many.sums(self.parts, rows, ids, sums),
        }
    }
}

#[cold]
fn too_large(row: u32) -> Error {
    Error::data(format!("the values in row {row} are too large for this model"))
}

#[inline]
fn only_expansion<'a>(coordinates: &'a Coordinates, parts: &'a ModelParts) -> Expansion<'a> {
    let Decision { vectors, coefficients, .. } = &parts.decisions[0];
    Expansion { coordinates, rows: &parts.vectors, ids: vectors, weights: coefficients }
}

/// Dense rows of another width are a mistake; sparse ones just leave out zeros.
fn check_width(parts: &ModelParts, rows: &Rows) -> Result<()> {
    let (given, trained) = (rows.features(), parts.vectors.features());
    if let Some(preparation) = parts.schema.preparation.as_ref().filter(|p| !p.is_plain())
        && given != trained
    {
        return Err(Error::data(format!(
            "the rows have {given} features, but the model turns its {} columns into {trained}; \
             apply its preparation to them first",
            preparation.columns.len()
        )));
    }
    let is_wrong = match parts.kernel {
        Kernel::Precomputed => !rows.is_sparse() && given < trained,
        _ => !rows.is_sparse() && !parts.vectors.is_sparse() && given != trained,
    };
    if is_wrong {
        return Err(Error::data(format!(
            "the rows have {given} features, but the model was trained on {trained}"
        )));
    }
    Ok(())
}

pub(super) fn normal(parts: &ModelParts, decision: &Decision) -> Normal {
    Normal::new(&parts.vectors, &decision.vectors, &decision.coefficients)
}

/// A linear decision function, with the model's scaling folded in.
pub(super) fn hyperplane(parts: &ModelParts, decision: &Decision) -> Hyperplane {
    let mut weights: Vec<(u32, f64)> = normal(parts, decision).entries().collect();
    memory::claim(size_of_val(&weights[..]));
    let mut b = decision.b;
    for (column, weight) in &mut weights {
        if let Some(scale) = parts.scaling.as_ref().and_then(|s| s.of_column(*column)) {
            *weight *= scale.factor;
            b += *weight * scale.shift;
        }
    }
    Hyperplane { weights, b }
}
