//! The tables and functions of a C header.
//!
//! The user's text enters only through [`string`], or as the name of a category's constant.

use std::io::{self, Write};

use super::categories;
use crate::data::{Encoding, Preparation, Row};
use crate::kernel::Kernel;
use crate::model::Model;

/// Every decision function as a weighted sum of kernel values, arranged by vector.
pub(super) struct Sums {
    /// The entries of each vector that are not zero.
    pub vectors: Vec<Vec<(u32, f64)>>,
    /// For each vector, the decision functions that use it, with its coefficient in each.
    terms: Vec<Vec<(u32, f64)>>,
    pub offsets: Vec<f64>,
}

impl Sums {
    pub fn of(model: &Model) -> Self {
        // A linear model needs only its weights, which already hold its scaling.
        if let Some(planes) = model.hyperplanes() {
            return Self {
                terms: (0..planes.len() as u32).map(|d| vec![(d, 1.0)]).collect(),
                offsets: planes.iter().map(|plane| plane.b).collect(),
                vectors: planes.into_iter().map(|plane| plane.weights).collect(),
            };
        }
        let parts = model.parts();
        let mut terms = vec![Vec::new(); parts.vectors.len()];
        for (d, decision) in (0..).zip(&parts.decisions) {
            for (&vector, &coefficient) in decision.vectors.iter().zip(&decision.coefficients) {
                terms[vector as usize].push((d, coefficient));
            }
        }
        let not_zero = |row: Row| row.entries().filter(|entry| entry.1 != 0.0).collect();
        Self {
            vectors: parts.vectors.iter().map(not_zero).collect(),
            terms,
            offsets: parts.decisions.iter().map(|decision| decision.b).collect(),
        }
    }
}

pub(super) struct Code<'a> {
    pub name: &'a str,
    pub out: &'a mut dyn Write,
}

impl Code<'_> {
    /// Writes our own C, with `$name` and `$NAME` filled in.
    pub fn code(&mut self, code: &str) -> io::Result<()> {
        let code = code.replace("$NAME", &self.name.to_ascii_uppercase());
        (self.out).write_all(code.replace("$name", self.name).as_bytes())
    }

    fn array(
        &mut self,
        declaration: &str,
        items: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        const WIDTH: usize = 96;
        self.code(&format!("static const {declaration}[] = {{"))?;
        let mut items = items.into_iter();
        // C has no empty arrays.
        let first = items.next().unwrap_or_else(|| "0".into());
        let mut used = WIDTH;
        for item in [first].into_iter().chain(items) {
            if used + item.len() > WIDTH {
                write!(self.out, "\n   ")?;
                used = 3;
            }
            write!(self.out, " {item},")?;
            used += item.len() + 2;
        }
        writeln!(self.out, "\n}};")
    }

    fn numbers(&mut self, name: &str, values: impl IntoIterator<Item = f64>) -> io::Result<()> {
        self.array(&format!("double $name_{name}"), values.into_iter().map(number))
    }

    /// Writes lists of (index, value) end to end, as `NAME_start`, `NAME_index` and `NAME_value`.
    fn lists(&mut self, name: &str, lists: &[Vec<(u32, f64)>]) -> io::Result<()> {
        let mut starts = vec![0];
        for list in lists {
            starts.push(starts[starts.len() - 1] + list.len());
        }
        let indices = lists.iter().flatten().map(|entry| entry.0 as usize);
        for (part, values) in [("start", starts), ("index", indices.collect())] {
            let narrow = values.iter().all(|&value| value <= i16::MAX as usize);
            let kind = if narrow { "short" } else { "long" };
            let items = values.iter().map(usize::to_string);
            self.array(&format!("{kind} $name_{name}_{part}"), items)?;
        }
        let values = lists.iter().flatten().map(|entry| entry.1);
        self.numbers(&format!("{name}_value"), values)
    }

    pub fn names(&mut self, model: &Model) -> io::Result<()> {
        let schema = &model.parts().schema;
        let features: Vec<&String> = match &schema.preparation {
            Some(preparation) => preparation.columns.iter().map(|column| &column.name).collect(),
            None => schema.feature_names.iter().collect(),
        };
        if !features.is_empty() {
            self.code("\n/* The columns that x holds, in order. */\n")?;
            let names = features.iter().map(|name| string(name));
            self.array("char *const $name_feature_names", names)?;
        }
        if !model.classes().is_empty() {
            self.code("\n/* The classes, in order. */\n")?;
            let labels = model.classes().iter().map(|label| string(label.text()));
            self.array("char *const $name_labels", labels)?;
        }
        Ok(())
    }

    /// Writes the categories' constants and `$name_prepared`, which gives a feature before scaling.
    pub fn preparation(&mut self, preparation: &Preparation, names: &[String]) -> io::Result<()> {
        self.code(
            "\n/* What x holds for a gap, for a category that training never saw, and for each that it did. */\n\
             #define $NAME_GAP ((double)NAN)\n#define $NAME_UNSEEN HUGE_VAL\n",
        )?;
        // Each feature's column, its kind, and the median or the code that goes with it.
        let mut features = Vec::new();
        for (source, (column, span)) in preparation.spans().enumerate() {
            features.resize(span.end, (source, 2, 0.0));
            if let Encoding::Number { median } = column.encoding {
                features[span.start] = (source, 0, median);
            }
        }
        for categories::Constant { name, code, feature } in categories::constants(preparation) {
            features[feature] = (features[feature].0, 1, code);
            // A literal has no star, slash or line break that could end the comment.
            let text = names.get(feature).map_or(String::new(), |name| string(name));
            self.code(&format!("#define $NAME_{name} ({}) /* {text} */\n", number(code)))?;
        }
        self.code("\n")?;
        self.array("long $name_source", features.iter().map(|feature| feature.0.to_string()))?;
        self.array("char $name_kind", features.iter().map(|feature| feature.1.to_string()))?;
        self.numbers("known", features.iter().map(|feature| feature.2))?;
        self.code(include_str!("c/prepared.h.in"))
    }

    /// Writes `$name_input`, which gives a feature as the vectors hold it.
    pub fn input(&mut self, model: &Model) -> io::Result<()> {
        let parts = model.parts();
        self.code("\n")?;
        let given =
            if parts.schema.preparation.is_some() { "$name_prepared(x, j)" } else { "x[j]" };
        let value = match &parts.scaling {
            Some(scaling) if parts.kernel != Kernel::Linear => {
                let scales = (0..model.features() as u32).map(|j| scaling.of_column(j));
                self.numbers("shift", scales.clone().map(|s| s.map_or(0.0, |s| s.shift)))?;
                self.numbers("factor", scales.map(|s| s.map_or(1.0, |s| s.factor)))?;
                self.code("\n")?;
                format!("({given} - $name_shift[j]) * $name_factor[j]")
            }
            _ => given.into(),
        };
        self.code(&format!(
            "static inline double $name_input(const double *x, long j)\n\
             {{\n    return {value};\n}}\n\n"
        ))
    }

    /// Writes `$name_kernel`, the kernel value of a row and one vector.
    pub fn kernel(&mut self, model: &Model, vectors: &[Vec<(u32, f64)>]) -> io::Result<()> {
        let (kernel, features) = (model.parts().kernel, model.features());
        let stored: usize = vectors.iter().map(Vec::len).sum();
        let sparse = 2 * stored < vectors.len() * features;
        if sparse {
            self.lists("vector", vectors)?;
        } else {
            let filled = vectors.iter().flat_map(|entries| {
                let mut row = vec![0.0; features];
                entries.iter().for_each(|&(j, v)| row[j as usize] = v);
                row
            });
            self.numbers("vector_value", filled)?;
        }
        let measure = match (matches!(kernel, Kernel::Rbf { .. }), sparse) {
            (true, true) => SPARSE_DISTANCE,
            (true, false) => DENSE_DISTANCE,
            (false, true) => SPARSE_DOT,
            (false, false) => DENSE_DOT,
        };
        let [gamma, coef0] = [kernel.gamma(), kernel.coef0()].map(|v| number(v.unwrap_or(0.0)));
        let value = match kernel {
            Kernel::Linear | Kernel::Precomputed => "sum".into(),
            Kernel::Polynomial { degree, .. } => format!("pow({gamma} * sum + {coef0}, {degree})"),
            Kernel::Rbf { .. } => format!("exp(-({gamma} * sum))"),
            Kernel::Sigmoid { .. } => format!("tanh({gamma} * sum + {coef0})"),
        };
        self.code(&format!(
            "\nstatic inline double $name_kernel(const double *x, long v)\n\
             {{\n    double sum = 0.0;{measure}\n    return {value};\n}}\n\n"
        ))
    }

    pub fn decisions(&mut self, sums: &Sums) -> io::Result<()> {
        self.lists("term", &sums.terms)?;
        self.numbers("b", sums.offsets.iter().copied())?;
        self.code(include_str!("c/decisions.h.in"))
    }
}

const DENSE_DOT: &str = "
    for (long j = 0; j < $NAME_WIDTH; j++)
        sum += $name_input(x, j) * $name_vector_value[v * $NAME_WIDTH + j];";

const SPARSE_DOT: &str = "
    for (long i = $name_vector_start[v]; i < $name_vector_start[v + 1]; i++)
        sum += $name_input(x, $name_vector_index[i]) * $name_vector_value[i];";

const DENSE_DISTANCE: &str = "
    for (long j = 0; j < $NAME_WIDTH; j++) {
        double difference = $name_input(x, j) - $name_vector_value[v * $NAME_WIDTH + j];
        sum += difference * difference;
    }";

const SPARSE_DISTANCE: &str = "
    for (long j = 0, i = $name_vector_start[v]; j < $NAME_WIDTH; j++) {
        double difference = $name_input(x, j);
        if (i < $name_vector_start[v + 1] && $name_vector_index[i] == j)
            difference -= $name_vector_value[i++];
        sum += difference * difference;
    }";

/// The shortest literal that reads back as the same double.
fn number(value: f64) -> String {
    format!("{value:?}")
}

/// A string literal of the same bytes. An octal escape ends after three digits, so it cannot
/// swallow what follows; `?` is escaped too, for fear of trigraphs.
fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b" _-+.,:;()[]<>=".contains(&byte) {
            literal.push(char::from(byte));
        } else {
            literal += &format!("\\{byte:03o}");
        }
    }
    literal + "\""
}
