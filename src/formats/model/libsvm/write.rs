//! Writing LIBSVM's model file.

use std::io::{self, Write};
use std::slice::from_ref;

use super::{KEYS, TASKS, whole_label};
use crate::data::Row;
use crate::formats::decimal::push_number;
use crate::formats::model::arrays::LibsvmArrays;
use crate::formats::sink::spill;
use crate::kernel::Kernel;
use crate::model::ModelParts;

pub fn write(parts: &ModelParts, arrays: &LibsvmArrays, out: &mut dyn Write) -> io::Result<()> {
    write_header(parts, arrays, out)?;
    let mut text = Vec::new();
    let first_index = u32::from(!parts.schema.zero_based);
    let edges = unused_edges(parts);
    for (i, row) in parts.vectors.iter().enumerate() {
        for coefficients in &arrays.sv_coef {
            push_number(&mut text, coefficients[i]);
            text.push(b' ');
        }
        let mut push = |index: u32, value: f64| {
            text.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
            text.push(b':');
            push_number(&mut text, value);
            text.push(b' ');
            spill(&mut text, out)
        };
        if parts.kernel == Kernel::Precomputed {
            let column = written(row).next().map_or(0, |entry| entry.0);
            push(0, f64::from(column) + 1.0)?;
        } else {
            let [before, after] = edges.map(|edge| edge.filter(|_| i == 0).map(|c| (c, 0.0)));
            for (column, value) in before.into_iter().chain(written(row)).chain(after) {
                push(column + first_index, value)?;
            }
        }
        text.push(b'\n');
        spill(&mut text, out)?;
    }
    out.write_all(&text)
}

/// The entries of a row that the file holds: a sparse row's stored zeros, but not a dense row's.
fn written(row: Row<'_>) -> impl Iterator<Item = (u32, f64)> {
    (row.entries()).filter(move |entry| entry.1 != 0.0 || matches!(row, Row::Sparse(..)))
}

/// The file has no place for the width, or for counting from 0. A zero in the first and last
/// column, where no support vector shows them, keeps both and changes no prediction.
fn unused_edges(parts: &ModelParts) -> [Option<u32>; 2] {
    let unused = |&column: &u32| {
        parts.vectors.iter().all(|row| match row {
            Row::Dense(_) => row.get(column) == 0.0,
            Row::Sparse(columns, _) => columns.binary_search(&column).is_err(),
        })
    };
    let first = parts.schema.zero_based.then_some(0);
    let last = (parts.vectors.features() as u32).checked_sub(1);
    [first, last.filter(|_| last != first)].map(|edge| edge.filter(unused))
}

fn write_header(parts: &ModelParts, arrays: &LibsvmArrays, out: &mut dyn Write) -> io::Result<()> {
    let task = TASKS.iter().find(|task| task.0 == parts.task);
    let (kernel, degree) = match parts.kernel {
        Kernel::Linear => ("linear", None),
        Kernel::Polynomial { degree, .. } => ("polynomial", Some(f64::from(degree))),
        Kernel::Rbf { .. } => ("rbf", None),
        Kernel::Sigmoid { .. } => ("sigmoid", None),
        Kernel::Precomputed => ("precomputed", None),
    };
    let classifies = parts.task.is_classification();
    let labels = Vec::from_iter(parts.classes.iter().filter_map(whole_label).map(f64::from));
    let sizes = Vec::from_iter(parts.class_sizes.iter().map(|&size| size as f64));
    let classes = if classifies { parts.classes.len() } else { 2 };
    let (gamma, coef0) = (parts.kernel.gamma(), parts.kernel.coef0());
    let lists: [Option<&[f64]>; 11] = [
        degree.as_ref().map(from_ref),
        gamma.as_ref().map(from_ref),
        coef0.as_ref().map(from_ref),
        Some(&[classes as f64]),
        Some(&[parts.vectors.len() as f64]),
        Some(&arrays.rho),
        classifies.then_some(&labels),
        arrays.prob_a.as_deref(),
        arrays.prob_b.as_deref(),
        arrays.prob_density_marks.as_deref(),
        classifies.then_some(&sizes),
    ];
    let mut text = Vec::new();
    writeln!(text, "svm_type {}", task.map_or("", |task| task.1))?;
    writeln!(text, "kernel_type {kernel}")?;
    for (key, list) in KEYS[2..].iter().zip(lists) {
        let Some(list) = list else { continue };
        text.extend(key.as_bytes());
        for &number in list {
            text.push(b' ');
            push_number(&mut text, number);
            spill(&mut text, out)?;
        }
        text.push(b'\n');
    }
    text.extend(b"SV\n");
    out.write_all(&text)
}
