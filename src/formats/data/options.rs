//! How to read a data file.

use crate::data::Case;
use crate::model::Task;
use crate::train::{KernelKind, Params};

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

/// What becomes of the gaps in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// A number gets the training median and a flag, and text a category of its own. Rows without
    /// a label are left out of training.
    Fill,
    /// The file is refused.
    Refuse,
}

/// How to read a data file. The default suits classification.
///
/// A column is given by its name, or else its number from 1. Lists also take ranges: `3-7`, `a:f`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The kind of file.
    pub format: DataFormat,
    /// Whether a table starts with column names; `None` tells it from the content.
    pub header: Option<bool>,
    /// A table's label column.
    pub label: LabelColumn,
    /// A table's columns to drop.
    pub ignore: Vec<String>,
    /// The only columns to use as features, even if they seem to be of no help.
    pub columns: Vec<String>,
    /// In training, columns that hold categories, even if those are numbers.
    pub categorical: Vec<String>,
    /// What becomes of gaps. `None` fills them in training, and then follows the model. If
    /// training is given [`Missing::Fill`], even the model of a table without gaps keeps medians.
    pub missing: Option<Missing>,
    /// What marks a gap besides an empty cell, in place of `NA`, `N/A`, `NaN`, `null`, `?` and
    /// `#N/A`. At prediction, `None` follows the model.
    pub gaps: Option<Vec<String>>,
    /// What labels and categories are that differ only in letter case. `None` follows the model,
    /// or else refuses them.
    pub case: Option<Case>,
    /// In training, a column that is no feature but gives [`Dataset::groups`](crate::Dataset::groups).
    pub group_column: Option<String>,
    /// In training, a column that is no feature but holds each row's weight.
    pub weight_column: Option<String>,
    /// At prediction, the columns of [`Batches::kept`](super::Batches::kept).
    pub keep: Vec<String>,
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
