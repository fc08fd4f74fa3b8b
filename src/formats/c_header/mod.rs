//! A model as one self-contained C99 header.

mod categories;
mod code;

use std::io::{self, Write};

use self::code::{Code, Sums};
use crate::error::{Error, Result};
use crate::model::{Model, Task};

/// The header takes a dense row, and scales it through a dense table.
const MOST_FEATURES: usize = 10_000_000;
/// Prediction keeps a value for each pair of classes on the stack: 255 KiB at this limit.
const MOST_CLASSES: usize = 256;

/// A model as a C99 header that needs only `math.h`.
#[derive(Clone, Copy, Debug)]
pub struct CHeader<'a> {
    model: &'a Model,
    name: &'a str,
}

impl<'a> CHeader<'a> {
    /// Every name in the header starts with `name`. Refuses a model that is too large for one.
    pub fn new(model: &'a Model, name: &'a str) -> Result<Self> {
        Self::check_name(name)?;
        let sizes = [
            (model.features(), MOST_FEATURES, "features"),
            (model.classes().len(), MOST_CLASSES, "classes"),
        ];
        match sizes.into_iter().find(|(count, most, _)| count > most) {
            Some((count, most, things)) => Err(Error::Limit(format!(
                "the model has {count} {things}, and a C header holds at most {most}"
            ))),
            None => Ok(Self { model, name }),
        }
    }

    /// Refuses a `name` that cannot start a name in C.
    pub fn check_name(name: &str) -> Result<()> {
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
        match starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            true => Ok(()),
            false => Err(Error::Parameter(
                "a C name is an ASCII letter, then letters, digits and underscores".into(),
            )),
        }
    }

    /// Writes the header's text, which is ASCII.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let Self { model, name } = self;
        let mut header = Code { name, out };
        let ending = match model.parts().task {
            Task::CSvc | Task::NuSvc => include_str!("c/classify.h.in"),
            Task::OneClass => include_str!("c/one_class.h.in"),
            Task::EpsilonSvr | Task::NuSvr => include_str!("c/regress.h.in"),
        };
        let sums = Sums::of(model);
        let preparation = model.parts().schema.preparation.as_ref();
        header.code(&format!(
            include_str!("c/opening.h.in"),
            features =
                preparation.map_or(model.features(), |preparation| preparation.columns.len()),
            width = model.features(),
            classes = model.classes().len(),
            decisions = sums.offsets.len(),
            vectors = sums.vectors.len(),
        ))?;
        header.names(model)?;
        if let Some(preparation) = preparation {
            header.preparation(preparation, &model.parts().schema.feature_names)?;
        }
        header.input(model)?;
        header.kernel(model, &sums.vectors)?;
        header.decisions(&sums)?;
        header.code(ending)?;
        header.code("\n#endif\n")
    }
}
