//! Reading LIBSVM's model file.

use std::collections::HashMap;
use std::str::FromStr;

use super::{KEYS, TASKS};
use crate::control::Control;
use crate::data::{Label, Rows, Schema};
use crate::error::{Error, Result};
use crate::formats::entries::{Entries, fields, own_column, split_field};
use crate::formats::lines::Lines;
use crate::formats::model::arrays::{LibsvmArrays, coefficient_rows};
use crate::formats::place::Place;
use crate::formats::{counted, quoted};
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{ModelParts, Task};

/// The lines before `SV`: each key's line number and values.
struct Header(HashMap<&'static str, (usize, Vec<u8>)>);

impl Header {
    fn read(lines: &mut Lines) -> Result<Self> {
        let cut_short = || Error::model("the file is cut short within its header");
        let mut keys = HashMap::new();
        while lines.advance(&Control::default())? {
            let (word, values) = split_field(lines.text());
            match KEYS.into_iter().find(|key| key.as_bytes() == word) {
                _ if word.is_empty() => {}
                None if keys.is_empty() => {
                    return Err(Error::model(format!(
                        "it is not a model file, or its start is damaged or cut short: it begins {}",
                        quoted(lines.text())
                    )));
                }
                _ if !lines.is_ended() => return Err(cut_short()),
                None if word == b"SV" => return Ok(Self(keys)),
                None => return Err(lines.fault(format!("has an unknown key, {}", quoted(word)))),
                Some(key) => {
                    let line =
                        (lines.number(), limits::collect(values.len(), values.iter().copied())?);
                    if keys.insert(key, line).is_some() {
                        return Err(lines.fault(format!("repeats {key}")));
                    }
                }
            }
        }
        Err(match keys.is_empty() {
            true => Error::model("the file is empty"),
            false => cut_short(),
        })
    }

    /// The values of `key`, if it is there.
    fn optional<T: FromStr>(&self, key: &str) -> Result<Option<Vec<T>>> {
        let Some((line, text)) = self.0.get(key) else {
            return Ok(None);
        };
        let mut values = Vec::new();
        limits::reserve(&mut values, fields(text).count())?;
        for field in fields(text) {
            let value = str::from_utf8(field)
                .ok()
                .filter(|f| f.len() <= limits::LABEL_BYTES)
                .and_then(|f| f.parse().ok());
            values.push(value.ok_or_else(|| {
                Place::line(*line).blame(format!("line {line}: {key} cannot be {}", quoted(field)))
            })?);
        }
        Ok(Some(values))
    }

    fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>> {
        let Some((line, text)) = self.0.get(key) else {
            return Err(Error::model(format!("the header has no {key}")));
        };
        match fields(text).count() {
            found if found == count => Ok(self.optional(key)?.unwrap_or_default()),
            found => Err(Place::line(*line).blame(format!(
                "line {line}: {key} has {}, {count} expected",
                counted(found, "value")
            ))),
        }
    }

    fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }

    fn task(&self) -> Result<Task> {
        let name: String = self.one("svm_type")?;
        let task = TASKS.iter().find(|task| task.1 == name).map(|task| task.0);
        task.ok_or_else(|| Error::model(format!("svm_type {} is unknown", quoted(name))))
    }

    fn kernel(&self) -> Result<Kernel> {
        Ok(match self.one::<String>("kernel_type")?.as_str() {
            "linear" => Kernel::Linear,
            "polynomial" => Kernel::Polynomial {
                gamma: self.one("gamma")?,
                coef0: self.one("coef0")?,
                degree: self.one("degree")?,
            },
            "rbf" => Kernel::Rbf { gamma: self.one("gamma")? },
            "sigmoid" => Kernel::Sigmoid { gamma: self.one("gamma")?, coef0: self.one("coef0")? },
            "precomputed" => Kernel::Precomputed,
            name => {
                let cause = format!("kernel_type {} is unknown", quoted(name));
                return Err(Error::model(cause));
            }
        })
    }
}

pub(in crate::formats) fn read(mut lines: Lines) -> Result<ModelParts> {
    let header = Header::read(&mut lines)?;
    let (task, kernel) = (header.task()?, header.kernel()?);
    let (mut labels, mut class_sizes, mut decisions) = (Vec::<i32>::new(), Vec::new(), 1);
    if task.is_classification() {
        let classes = header.one("nr_class")?;
        limits::check(classes, limits::CLASSES, "classes")?;
        labels = header.list("label", classes)?;
        class_sizes = header.list("nr_sv", classes)?;
        decisions = crate::model::pair_count(classes);
    }
    let mut arrays = LibsvmArrays {
        sv_coef: vec![Vec::new(); coefficient_rows(task, labels.len())],
        rho: header.list("rho", decisions)?,
        prob_a: header.optional("probA")?,
        prob_b: header.optional("probB")?,
        prob_density_marks: header.optional("prob_density_marks")?,
    };
    let total = header.one("total_sv")?;
    let (vectors, zero_based) = read_vectors(&mut lines, kernel, total, &mut arrays.sv_coef)?;
    Ok(ModelParts {
        task,
        kernel,
        classes: (labels.iter().map(|&label| Label::from_number(label.into()))).collect(),
        vectors,
        decisions: arrays.decisions(task, &class_sizes)?,
        class_sizes,
        scaling: None,
        calibration: arrays.calibration(task)?,
        schema: Schema { zero_based, ..Schema::default() },
        summary: None,
    })
}

/// The support vectors and whether they count from index 0. No room is made on `total`'s word.
fn read_vectors(
    lines: &mut Lines,
    kernel: Kernel,
    total: usize,
    sv_coef: &mut [Vec<f64>],
) -> Result<(Rows<'static>, bool)> {
    let (mut entries, mut own_columns, mut found) = (Entries::new(), Vec::new(), 0);
    while lines.advance(&Control::default())? {
        let mut rest = lines.text();
        if rest.trim_ascii().is_empty() {
            continue;
        } else if !lines.is_ended() {
            return Err(lines.fault("has no end: the file is cut short"));
        } else if found == total {
            return Err(lines.fault(format!("is past the {total} support vectors of total_sv")));
        }
        for (column, coefficients) in (1..).zip(&mut *sv_coef) {
            let field;
            (field, rest) = split_field(rest);
            limits::reserve(coefficients, 1)?;
            coefficients.push(fast_float2::parse(field).map_err(|_| {
                let field = quoted(field);
                Place::column(column - 1, "")
                    .on(lines.number())
                    .fault(format!("is not a coefficient: {field}"))
            })?);
        }
        if kernel == Kernel::Precomputed {
            limits::reserve(&mut own_columns, 1)?;
            own_columns.push(own_column(split_field(rest).0, lines)?);
        } else {
            entries.push(rest, lines)?;
        }
        found += 1;
    }
    if found < total {
        return Err(Error::model(format!(
            "the file is cut short: total_sv promises {total} support vectors, {found} found"
        )));
    }
    if kernel != Kernel::Precomputed {
        let zero_based = entries.uses_zero();
        return Ok((entries.into_rows(zero_based, 0)?, zero_based));
    }
    limits::check_spare(16 * own_columns.len())?;
    Ok((Rows::markers(own_columns, 0)?, false))
}
