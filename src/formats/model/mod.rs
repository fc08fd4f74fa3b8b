//! Model files: ours and LIBSVM's.

mod arrays;
mod binary;
mod libsvm;
mod native;
mod preparation;

use std::io::Write;
use std::path::Path;

pub use arrays::LibsvmArrays;

use super::lines::Lines;
use super::sink::InMemory;
use super::{AtomicFile, Source, in_file, io_error};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Model;

/// How a model file is written. Reading tells them apart by their content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModelFormat {
    /// Our own, exact to the bit. It keeps everything but a large linear model's support vectors.
    #[default]
    Smo,
    /// LIBSVM's text, which cannot hold scaling, a preparation, or labels other than whole numbers.
    Libsvm,
}

/// Whether a line is the first of a model file.
pub(super) fn is_first_line(line: &[u8]) -> bool {
    line.starts_with(native::SIGNATURE) || line.starts_with(b"svm_type ")
}

impl Model {
    /// Saves the model in our format. On failure, a file already at `path` is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(path, ModelFormat::Smo)
    }

    /// [`Model::save`] in either format.
    pub fn save_as(&self, path: impl AsRef<Path>, format: ModelFormat) -> Result<()> {
        let mut file = AtomicFile::create(&path)?;
        self.write(&mut file, &path.as_ref().display().to_string(), format)?;
        file.commit()
    }

    /// Writes the model's file to `out`, which messages call `name`.
    pub fn write(&self, out: impl Write, name: &str, format: ModelFormat) -> Result<()> {
        let by_weights = if format == ModelFormat::Smo { self.by_weights()? } else { None };
        by_weights.as_ref().unwrap_or(self).write_whole(out, name, format)
    }

    fn write_whole(&self, mut out: impl Write, name: &str, format: ModelFormat) -> Result<()> {
        limits::check_spare(0)?;
        let written = match format {
            ModelFormat::Smo => native::write(self, &mut out),
            ModelFormat::Libsvm => {
                ModelFormat::Libsvm.check(self.classes(), self.parts().scaling.is_some())?;
                ModelFormat::Libsvm.check_schema(&self.parts().schema)?;
                libsvm::write(self.parts(), &LibsvmArrays::of(self.parts())?, &mut out)
            }
        };
        written.map_err(|cause| io_error(name, cause))
    }

    /// The bytes of a file that holds the whole model, a linear one's support vectors included.
    pub fn to_bytes(&self, format: ModelFormat) -> Result<Vec<u8>> {
        let mut bytes = InMemory::default();
        self.write_whole(&mut bytes, "the model", format)?;
        Ok(bytes.0)
    }

    /// Loads a model file of either format, plain or packed by gzip, bzip2 or xz.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Source::open(path)?)
    }

    /// [`Model::load`] from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(Source::new("the model's bytes", bytes))
    }

    /// [`Model::load`] from any stream.
    pub fn read(source: Source) -> Result<Self> {
        let name = source.name.clone();
        let read = || {
            let mut input = source.unpack()?;
            match input.start(native::SIGNATURE.len())? == native::SIGNATURE {
                true => native::read(input),
                false => Model::new(libsvm::read(Lines::new(input))?),
            }
        };
        read().map_err(|error| match error {
            Error::Data(fault) => in_file(&name, Error::Model(fault)),
            other => in_file(&name, other),
        })
    }
}

impl ModelFormat {
    /// [`ModelFormat::check`] for the columns of the training data.
    pub fn check_schema(self, schema: &crate::data::Schema) -> Result<()> {
        if self == ModelFormat::Libsvm && schema.preparation.is_some() {
            return Err(Error::model(
                "LIBSVM's format cannot hold how the model prepares a table (its text, its gaps \
                 or the columns that it leaves out); use the smo format",
            ));
        }
        Ok(())
    }

    /// Refuses a model that this format would change, which can be known before training it.
    pub fn check(self, classes: &[crate::data::Label], scaled: bool) -> Result<()> {
        let unfit = classes.iter().find(|c| libsvm::whole_label(c).is_none());
        let cause = match unfit {
            _ if self == ModelFormat::Smo => return Ok(()),
            _ if scaled => "the model's scaling, so its predictions would change".into(),
            Some(label) => {
                format!("the label {}, only whole numbers of 32 bits", super::quoted(label.text()))
            }
            None => return Ok(()),
        };
        Err(Error::model(format!("LIBSVM's format cannot hold {cause}; use the smo format")))
    }
}
