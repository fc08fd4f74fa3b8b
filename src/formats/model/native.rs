//! Our model file, which docs/model-files.md lays out field by field.

use std::io::{self, Write};

use super::binary::{Decoder, Encoder, code, damaged};
use super::preparation;
use crate::control::Control;
use crate::data::{ColumnScale, Label, Rows, Scale, Scaling, Schema};
use crate::error::{Error, Result};
use crate::formats::BUFFER_BYTES;
use crate::formats::source::Input;
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{Calibration, Decision, Model, ModelParts, Sigmoid, Summary, Task};

/// The first line is this and the version.
pub(super) const SIGNATURE: &[u8] = b"smo model ";
/// The newest version. A model is written in the earliest that can hold it: the second adds a
/// preparation, and the third weights in place of support vectors.
const VERSION: u32 = 3;

// A value's code is its place in its list, so these lists only ever grow at the end.
const TASKS: [Task; 5] = [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr];
const SCALES: [Scale; 3] = [Scale::None, Scale::Standard, Scale::Range];

pub(super) fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    // The body is measured first and then sent a piece at a time, so that saving needs no copy.
    let vectors = model.support_vectors();
    let version = match model.parts().schema.preparation {
        _ if model.holds_only_weights() => 3,
        Some(_) => 2,
        None => 1,
    };
    let mut length = match vectors.is_sparse() {
        true => 4 * vectors.len() + 12 * vectors.stored_values(),
        false => 8 * vectors.stored_values(),
    };
    let mut measure = |bytes: &[u8]| {
        length += bytes.len();
        Ok(())
    };
    Encoder::run(&mut measure, |e| encode(model, version, e))?;
    let mut checksum = crc32fast::Hasher::new();
    let mut send = |bytes: &[u8]| {
        checksum.update(bytes);
        out.write_all(bytes)
    };
    Encoder::run(&mut send, |e| {
        e.bytes(SIGNATURE);
        e.bytes(format!("{version}\n").as_bytes());
        e.count(length);
        encode(model, version, e);
        let (values, (_, starts, columns)) = (vectors.widened_values(), vectors.arrays());
        starts.windows(2).for_each(|row| e.indices(&[(row[1] - row[0]) as u32]));
        e.indices(columns);
        e.reals(values);
    })?;
    out.write_all(&checksum.finalize().to_le_bytes())
}

/// Everything up to the entries of the support vectors.
fn encode(model: &Model, version: u32, e: &mut Encoder) {
    let parts = model.parts();
    if version >= 3 {
        e.list(&model.support_vector_counts(), |e, &count| e.count(count));
        e.byte(parts.schema.preparation.is_some());
    }
    e.byte(code(&TASKS, parts.task));
    let (kind, degree): (u8, _) = match parts.kernel {
        Kernel::Linear => (0, 0),
        Kernel::Polynomial { degree, .. } => (1, degree),
        Kernel::Rbf { .. } => (2, 0),
        Kernel::Sigmoid { .. } => (3, 0),
        Kernel::Precomputed => (4, 0),
    };
    e.byte(kind);
    e.reals(&[parts.kernel.gamma(), parts.kernel.coef0()].map(Option::unwrap_or_default));
    e.indices(&[degree]);
    e.list(&parts.classes, |e, label| e.text(label.text()));
    e.list(&parts.class_sizes, |e, &size| e.count(size));
    e.list(&parts.decisions, |e, decision| {
        e.reals(&[decision.b]);
        e.count(decision.vectors.len());
        e.indices(&decision.vectors);
        e.reals(&decision.coefficients);
    });
    e.option(parts.scaling.as_ref(), |e, scaling| {
        e.byte(code(&SCALES, scaling.kind));
        e.list(&scaling.columns, |e, scale| {
            e.indices(&[scale.column]);
            e.reals(&[scale.shift, scale.factor]);
        });
    });
    e.option(parts.calibration.as_ref(), |e, fitted| match fitted {
        Calibration::Sigmoids(sigmoids) => e.list(sigmoids, |e, s| e.reals(&[s.a, s.b])),
        Calibration::Laplace(scale) => e.reals(&[*scale]),
        Calibration::Marks(marks) => e.reals(marks),
    });
    let schema = &parts.schema;
    e.list(&schema.feature_names, |e, name| e.text(name));
    e.option(schema.label_name.as_deref(), Encoder::text);
    e.byte(schema.zero_based);
    e.option(schema.label_column, Encoder::count);
    e.list(&schema.ignored_columns, |e, &column| e.count(column));
    schema.preparation.iter().for_each(|known| preparation::encode(known, e));
    e.option(parts.summary, |e, s| {
        e.count(s.rows);
        e.reals(&[s.c, s.nu, s.tube, s.tolerance, s.objective, s.kkt_gap]);
    });
    e.count(parts.vectors.len());
    e.count(parts.vectors.features());
    e.byte(parts.vectors.is_sparse());
}

pub(super) fn read(mut input: Input) -> Result<Model> {
    const LONGEST_HEAD: usize = 32;
    let mut file = Vec::new();
    read_up_to(LONGEST_HEAD, &mut input, &mut file)?;
    let (version, start, length) = head(&file)?;
    let size = length.saturating_add(start + 4);
    read_up_to(size.saturating_add(1), &mut input, &mut file)?;
    if file.len() < size {
        return Err(Error::model(format!(
            "the file is cut short: it has {} of its {size} bytes",
            file.len()
        )));
    } else if file.len() > size {
        return Err(damaged(&format!("it goes on after its {size} bytes")));
    }
    let (content, checksum) = file.split_at(size - 4);
    if crc32fast::hash(content).to_le_bytes() != checksum {
        return Err(damaged("its checksum does not match"));
    }
    let mut body = Decoder(&content[start..]);
    let (replaced_vectors, is_prepared) = match version {
        ..3 => (None, version == 2),
        _ => (Some(body.list(Decoder::count)?), body.flag()?),
    };
    let parts = decode(&mut body, is_prepared)?;
    match body.0 {
        [] => Model::new(parts)?.standing_for(replaced_vectors),
        _ => Err(damaged("it has bytes that belong to nothing")),
    }
}

fn read_up_to(size: usize, input: &mut Input, file: &mut Vec<u8>) -> Result<()> {
    while file.len() < size {
        let (had, more) = (file.len(), (size - file.len()).min(BUFFER_BYTES));
        limits::reserve(file, more)?;
        file.resize(had + more, 0);
        let count = input.read(&mut file[had..], &Control::default())?;
        file.truncate(had + count);
        if count == 0 {
            break;
        }
    }
    Ok(())
}

/// The version, where the body starts, and its length.
fn head(file: &[u8]) -> Result<(u32, usize, usize)> {
    let rest = &file[SIGNATURE.len()..];
    let (digits, rest) = rest.split_at(rest.iter().take_while(|b| b.is_ascii_digit()).count());
    match (String::from_utf8_lossy(digits).parse(), rest) {
        (Ok(newer), _) if newer > VERSION => Err(Error::model(format!(
            "the file has version {newer} of the model format, which is newer than version \
             {VERSION} that this release reads; upgrade smo"
        ))),
        (Ok(version @ 1..), [b'\n', rest @ ..]) if rest.len() >= 8 => {
            Ok((version, file.len() - rest.len() + 8, Decoder(rest).count()?))
        }
        (_, []) | (Ok(1..), [b'\n', ..]) => Err(Error::model("the file is cut short")),
        (_, [b'\r', ..]) => Err(damaged("its line ends were converted, as if it were text")),
        _ => Err(damaged("its first line has no known version")),
    }
}

fn decode(d: &mut Decoder, is_prepared: bool) -> Result<ModelParts> {
    let task = d.choice(&TASKS)?;
    // Fields are read in the order in which they are written here.
    Ok(ModelParts {
        task,
        kernel: decode_kernel(d)?,
        classes: d.list(|d| d.text().map(Label::new))?,
        class_sizes: d.list(Decoder::count)?,
        decisions: d.list(|d| {
            let (b, count) = (d.real()?, d.count()?);
            Ok(Decision { b, vectors: d.indices(count)?, coefficients: d.reals(count)? })
        })?,
        scaling: d.option(decode_scaling)?,
        calibration: d.option(|d| decode_calibration(d, task))?,
        schema: Schema {
            feature_names: d.list(Decoder::text)?,
            label_name: d.option(Decoder::text)?,
            zero_based: d.flag()?,
            label_column: d.option(Decoder::count)?,
            ignored_columns: d.list(Decoder::count)?,
            preparation: is_prepared.then(|| preparation::decode(d)).transpose()?,
        },
        summary: d.option(|d| {
            Ok(Summary {
                rows: d.count()?,
                c: d.real()?,
                nu: d.real()?,
                tube: d.real()?,
                tolerance: d.real()?,
                objective: d.real()?,
                kkt_gap: d.real()?,
            })
        })?,
        vectors: decode_vectors(d)?,
    })
}

fn decode_kernel(d: &mut Decoder) -> Result<Kernel> {
    let (kind, gamma, coef0, degree) = (d.byte()?, d.real()?, d.real()?, d.index()?);
    Decoder(&[kind]).choice(&[
        Kernel::Linear,
        Kernel::Polynomial { gamma, coef0, degree },
        Kernel::Rbf { gamma },
        Kernel::Sigmoid { gamma, coef0 },
        Kernel::Precomputed,
    ])
}

fn decode_scaling(d: &mut Decoder) -> Result<Scaling> {
    Ok(Scaling {
        kind: d.choice(&SCALES)?,
        columns: d.list(|d| {
            Ok(ColumnScale { column: d.index()?, shift: d.real()?, factor: d.real()? })
        })?,
    })
}

fn decode_calibration(d: &mut Decoder, task: Task) -> Result<Calibration> {
    Ok(match task {
        Task::CSvc | Task::NuSvc => Calibration::Sigmoids(d.list(|d| {
            let (a, b) = (d.real()?, d.real()?);
            Ok(Sigmoid { a, b })
        })?),
        Task::EpsilonSvr | Task::NuSvr => Calibration::Laplace(d.real()?),
        Task::OneClass => {
            let marks = d.reals(10)?;
            Calibration::Marks(std::array::from_fn(|i| marks[i]))
        }
    })
}

fn decode_vectors(d: &mut Decoder) -> Result<Rows<'static>> {
    let (count, features, sparse) = (d.count()?, d.count()?, d.flag()?);
    if !sparse {
        return Rows::dense(d.reals(count.saturating_mul(features))?, features);
    }
    let (sizes, mut starts, mut stored) = (d.indices(count)?, vec![0], 0usize);
    limits::reserve(&mut starts, count)?;
    for size in sizes {
        stored = stored.saturating_add(size as usize);
        starts.push(stored);
    }
    Rows::sparse(starts, d.indices(stored)?, d.reals(stored)?, features)
}
