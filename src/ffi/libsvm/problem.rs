//! From a caller's nodes and labels to checked data.

use std::collections::BTreeMap;
use std::ffi::c_int;

use super::abi::{Nodes, svm_node, svm_problem};
use crate::data::{Classes, Dataset, Label, Rows, Targets};
use crate::error::Error;
use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::limits;
use crate::memory::{self, Buffer, Footprint};
use crate::model::Task;

/// The most bytes for each row that its target, class and fold take on their way to a fit.
const ROW_BYTES: usize = 96;

impl svm_problem {
    /// # Safety
    /// `y` is NULL or has `l` values.
    pub unsafe fn targets(&self) -> Result<&[f64], Failure> {
        // SAFETY: the caller vouches for it.
        unsafe { pointer::slice(self.y, pointer::count(self.l, "l")?, "y") }
    }

    /// # Safety
    /// `x` is NULL or has `l` values.
    pub unsafe fn rows(&self) -> Result<&[*const svm_node], Failure> {
        // SAFETY: the caller vouches for it.
        unsafe { pointer::slice(self.x, pointer::count(self.l, "l")?, "x") }
    }
}

/// A copy of a caller's problem.
pub struct Problem {
    pub rows: Rows<'static>,
    /// Empty for one-class, which reads none.
    pub targets: Vec<f64>,
    /// Empty unless the kernel is precomputed.
    own_columns: Vec<u32>,
}

impl Problem {
    /// # Safety
    /// The arrays of `problem` are NULL or as long as it says, and each row is NULL or has an end.
    pub unsafe fn read(
        problem: &svm_problem,
        task: Task,
        precomputed: bool,
    ) -> Result<Self, Failure> {
        memory::require(pointer::count(problem.l, "l")?.saturating_mul(ROW_BYTES))?;
        // SAFETY: the caller vouches for all of it.
        let (x, targets) = unsafe {
            let labelled = task != Task::OneClass;
            let targets = if labelled { problem.targets()? } else { &[] };
            (nodes(problem.rows()?, "a row of x")?, targets.to_vec())
        };
        if x.is_empty() {
            return Err(Failure::argument("the problem has no rows"));
        }
        if let Some(row) = targets.iter().position(|y| !y.is_finite()) {
            return Err(Error::data(format!("y[{row}] is not a finite number")).into());
        }
        let (rows, own_columns) = memory::guarded(footprint(x.len()), || {
            if !precomputed {
                return Ok((Entries::read(&x)?.into_rows()?, Vec::new()));
            }
            let own_columns = own_columns(&x)?;
            Ok((kernel_rows(&x, &own_columns)?, own_columns))
        })?;
        Ok(Self { rows, targets, own_columns })
    }

    /// A copy of the given rows.
    pub fn select(&self, ids: &[u32]) -> crate::error::Result<Self> {
        fn pick<T: Copy>(values: &[T], ids: &[u32]) -> Vec<T> {
            let value = |&i: &u32| values.get(i as usize).copied();
            ids.iter().filter_map(value).collect()
        }
        memory::guarded(footprint(ids.len()), || {
            Ok(Self {
                rows: self.rows.select(ids),
                targets: pick(&self.targets, ids),
                own_columns: pick(&self.own_columns, ids),
            })
        })
    }

    /// The labels, cut to whole numbers, in order of first appearance; but +1 comes before -1.
    pub fn classes(&self) -> crate::error::Result<Classes> {
        let mut order = Vec::new();
        let mut places = BTreeMap::new();
        let labels = || self.targets.iter().map(|&y| y as c_int);
        if labels().all(|label| label == 1 || label == -1) && labels().any(|label| label == 1) {
            order.push(1);
            places.insert(1, 0);
        }
        let place = |label| {
            *places.entry(label).or_insert_with(|| {
                order.push(label);
                order.len() as u32 - 1
            })
        };
        let of_rows = labels().map(place).collect();
        let label = |label: c_int| Label::from_number(label.into());
        Classes::new(order.into_iter().map(label).collect(), of_rows)
    }

    pub fn into_dataset(self, task: Task) -> crate::error::Result<Dataset<'static>> {
        let targets = match task {
            Task::CSvc | Task::NuSvc => Targets::Classes(self.classes()?),
            Task::OneClass => Targets::None,
            Task::EpsilonSvr | Task::NuSvr => Targets::Numbers(self.targets.into()),
        };
        let data = Dataset::with_targets(self.rows, targets)?;
        if self.own_columns.is_empty() {
            return Ok(data);
        }
        data.with_own_columns(self.own_columns)
    }
}

fn footprint(rows: usize) -> Footprint {
    Footprint { vectors: rows * ROW_BYTES, copy: 0 }
}

/// # Safety
/// Each row is NULL or has an end.
pub unsafe fn nodes<'a>(rows: &[*const svm_node], name: &str) -> Result<Vec<Nodes<'a>>, Failure> {
    // SAFETY: the caller vouches for it.
    let nodes = |&row| unsafe { Nodes::new(row, name) };
    memory::require(3 * size_of_val(rows))?;
    rows.iter().map(nodes).collect()
}

/// A caller's rows, compressed.
pub struct Entries {
    starts: Buffer<usize>,
    columns: Buffer<u32>,
    values: Buffer<f64>,
    features: usize,
    /// Whether a row uses index 0. If none does, column `j` is index `j + 1`.
    pub zero_based: bool,
}

impl Entries {
    pub fn read(x: &[Nodes]) -> crate::error::Result<Self> {
        let stored = x.iter().map(|row| row.clone().count()).sum();
        let mut entries = memory::guarded(Footprint::default(), || {
            Ok(Self {
                starts: Buffer::lasting(x.len() + 1),
                columns: Buffer::lasting(stored),
                values: Buffer::lasting(stored),
                features: 0,
                zero_based: (x.iter()).any(|row| matches!(row.clone().next(), Some((0, _)))),
            })
        })?;
        let first = c_int::from(!entries.zero_based);
        entries.starts.push(0);
        for (row, nodes) in x.iter().enumerate() {
            let mut previous = first - 1;
            for (index, value) in nodes.clone() {
                if index <= previous || !value.is_finite() {
                    return Err(Error::data(format!(
                        "row {row} has the node {index}:{value}, but indices must rise from 0 or \
                         more and values must be finite"
                    )));
                }
                previous = index;
                entries.columns.push((index - first) as u32);
                entries.values.push(value);
            }
            let width = entries.columns.last().map_or(0, |&last| last as usize + 1);
            entries.features = entries.features.max(width);
            entries.starts.push(entries.values.len());
        }
        Ok(entries)
    }

    pub fn into_sparse(self) -> crate::error::Result<Rows<'static>> {
        Rows::of_sparse(self.starts.into(), self.columns.into(), self.values.into(), self.features)
    }

    /// Dense rows, if no value is left out.
    fn into_rows(mut self) -> crate::error::Result<Rows<'static>> {
        self.features = self.features.max(1);
        if self.values.len() == (self.starts.len() - 1) * self.features {
            return Rows::of_dense(self.values.into(), self.features);
        }
        self.into_sparse()
    }
}

/// The column of a precomputed kernel that a row owns: its first node holds that plus one.
#[inline]
pub fn own_column(mut row: Nodes) -> Option<u32> {
    let serial = row.next()?.1;
    (1.0..=limits::ROWS as f64).contains(&serial).then(|| serial as u32 - 1)
}

pub fn own_columns(x: &[Nodes]) -> crate::error::Result<Vec<u32>> {
    let column = |(row, nodes): (usize, &Nodes)| {
        own_column(nodes.clone()).ok_or_else(|| {
            Error::data(format!(
                "row {row} of a precomputed kernel does not begin with a serial number of 1 or more"
            ))
        })
    };
    x.iter().enumerate().map(column).collect()
}

/// Kernel values go by their place in the row, whatever their indices say.
fn kernel_rows(x: &[Nodes], own_columns: &[u32]) -> crate::error::Result<Rows<'static>> {
    let width = own_columns.iter().max().map_or(0, |&last| last as usize + 1);
    let stored = x.iter().map(|row| row.clone().skip(1).take(width).count()).sum();
    let mut values = Buffer::lasting(stored);
    for (row, nodes) in x.iter().enumerate() {
        values.extend(nodes.clone().skip(1).take(width).map(|node| node.1));
        if values.len() != (row + 1) * width {
            return Err(Error::data(format!(
                "row {row} of a precomputed kernel ends before serial number {width}"
            )));
        }
    }
    Rows::of_dense(values.into(), width)
}
