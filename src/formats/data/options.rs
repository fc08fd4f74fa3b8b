//! How to read a data file.

use crate::{KernelKind, Params, Task};

/// The kind of a data file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataFormat {
    /// Told from the content.
    #[default]
    Auto,
    /// Cells between commas, semicolons, tabs, bars or spaces.
    Table,
    /// LIBSVM's sparse text: `label index:value ...`.
    Libsvm,
    /// A table after a first line of `rows,columns`.
    Counted,
}

/// What the labels of a training file are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Labels {
    /// Names of at least two classes.
    #[default]
    Classes,
    /// Regression targets.
    Numbers,
    /// Not needed, as for one-class: kept if all are numbers. A table's last column is then a
    /// feature, unless it holds text or its name says label. If it has no name and a few whole
    /// numbers, [`ReadOptions::label`] must decide.
    Optional,
}

impl Labels {
    pub(super) fn of(task: Task) -> Self {
        match task {
            Task::CSvc | Task::NuSvc => Labels::Classes,
            Task::EpsilonSvr | Task::NuSvr => Labels::Numbers,
            Task::OneClass => Labels::Optional,
        }
    }
}

/// Which column of a table holds the labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LabelColumn {
    /// The last; at prediction, the one that the model was trained on, if it is there.
    #[default]
    Usual,
    /// There are no labels.
    None,
    /// A name in the header, or else a number from 1.
    Given(String),
}

impl From<&str> for LabelColumn {
    /// `none`, or a column's name or number.
    fn from(text: &str) -> Self {
        match text {
            "none" => LabelColumn::None,
            _ => LabelColumn::Given(text.into()),
        }
    }
}

/// How to read a data file. The default suits classification.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The kind of file.
    pub format: DataFormat,
    /// Whether a table starts with column names; `None` tells it from the content.
    pub header: Option<bool>,
    /// A table's label column.
    pub label: LabelColumn,
    /// A table's columns to drop: names, or else numbers from 1.
    pub ignore: Vec<String>,
    /// Whether a table's first feature is index 0 of LIBSVM text, or index 1. `None` tells it from
    /// the content, and refuses a file whose columns might shift.
    pub zero_based: Option<bool>,
    /// What the labels are. At prediction the model decides.
    pub labels: Labels,
    /// Whether rows hold kernel values, after `0:serial` in LIBSVM text. At prediction the model
    /// decides.
    pub precomputed: bool,
}

impl ReadOptions {
    /// The options for a file to be trained on with `params`.
    pub fn for_training(params: &Params) -> Self {
        Self {
            labels: Labels::of(params.task),
            precomputed: params.kernel == KernelKind::Precomputed,
            ..Self::default()
        }
    }
}
