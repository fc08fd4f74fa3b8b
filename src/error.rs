//! The one error type of the library.

use std::fmt;
use std::ops::Deref;

/// Why a call failed. The message names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Rows, labels or weights that cannot be used.
    #[error("{0}")]
    Data(Fault),
    /// A parameter outside its range.
    #[error("{0}")]
    Parameter(String),
    /// A model that is damaged, or cannot do what was asked.
    #[error("{0}")]
    Model(Fault),
    /// Input beyond one of the stated [`limits`](crate::limits).
    #[error("{0}")]
    Limit(String),
    /// The system refused memory that the call cannot do without.
    #[error("there is not enough memory for this much data")]
    OutOfMemory,
    /// The solver could not bring the KKT gap within the tolerance.
    #[error(
        "training did not converge: the KKT gap is {gap:.3e} and the tolerance {tolerance:e}; {advice}"
    )]
    #[non_exhaustive]
    NotConverged {
        /// The gap at which progress ended.
        gap: f64,
        /// The gap that was asked for.
        tolerance: f64,
        /// The likely cause, and what to change.
        advice: String,
    },
    /// Training reached [`Params::max_steps`](crate::Params::max_steps) before the tolerance.
    #[error("training reached its limit on steps before it converged")]
    StepLimit {
        /// The model as it stood. Its summary has the KKT gap that is left.
        model: Box<crate::model::Model>,
    },
    /// The caller's cancellation callback returned true.
    #[error("cancelled")]
    Cancelled,
    /// A file or stream could not be read or written.
    #[error("{name}: {cause}")]
    Io {
        /// The path, or another name for the stream.
        name: String,
        /// What the system reported.
        #[source]
        cause: std::io::Error,
    },
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What is wrong with some data or a model, and where. It reads as its message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The whole message, which names the place too.
    pub message: String,
    /// The line of the file, from 1.
    pub line: Option<usize>,
    /// The table's column, or the item on a line of LIBSVM text, from 1.
    pub column: Option<usize>,
    /// The fields of [`ReadOptions`](crate::formats::ReadOptions) that could settle it.
    pub options: Vec<&'static str>,
}

impl Error {
    /// [`Error::Data`], with no place.
    pub fn data(message: impl Into<String>) -> Self {
        Self::Data(message.into().into())
    }

    /// [`Error::Model`], with no place.
    pub fn model(message: impl Into<String>) -> Self {
        Self::Model(message.into().into())
    }

    /// The place and the remedies, for the errors that have them.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Data(fault) | Self::Model(fault) => Some(fault),
            _ => None,
        }
    }

    /// Lets `change` add to the error's [`Fault`], if it has one.
    pub(crate) fn with_fault(mut self, change: impl FnOnce(&mut Fault)) -> Self {
        if let Self::Data(fault) | Self::Model(fault) = &mut self {
            change(fault);
        }
        self
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<Fault> for String {
    fn from(fault: Fault) -> Self {
        fault.message
    }
}

impl Deref for Fault {
    type Target = String;

    fn deref(&self) -> &String {
        &self.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.message)
    }
}
