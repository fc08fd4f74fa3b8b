//! `smo export`

use std::path::PathBuf;

use clap::Args;
use smo::formats::CHeader;

use crate::destination::{self, Kind};
use crate::{input, output};

/// Write a model as a C99 header that needs only math.h
#[derive(Args)]
#[command(after_help = "\
Examples:
  smo export model.smo > model.h
  smo export --name fruit fruit.smo fruit.h

Then, in C:
  double x[MODEL_FEATURES] = {5.1, 3.5};
  const char *label = model_predict_label(x);")]
pub struct Export {
    /// A model file, ours or LIBSVM's
    model: PathBuf,
    /// The file to write [default: standard output]
    output: Option<PathBuf>,
    /// What every C name in the header starts with
    #[arg(long, default_value = "model", value_parser = identifier)]
    name: String,
}

impl Export {
    pub fn run(self) -> smo::Result<()> {
        destination::check(self.output.as_deref(), Kind::Header, &[&self.model])?;
        let model = input::model(&self.model)?;
        let header = CHeader::new(&model, &self.name)?;
        output::write(self.output.as_deref(), |out| header.write(out))
    }
}

fn identifier(text: &str) -> smo::Result<String> {
    CHeader::check_name(text).map(|()| text.into())
}
