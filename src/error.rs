//! The one error type of the library.

/// Why a call failed. The message names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Rows, labels or weights that cannot be used.
    #[error("{0}")]
    Data(String),
    /// A parameter outside its range.
    #[error("{0}")]
    Parameter(String),
    /// A model that is damaged, or cannot do what was asked.
    #[error("{0}")]
    Model(String),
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
    /// The caller's cancellation callback returned true.
    #[error("cancelled")]
    Cancelled,
    /// A file or stream could not be read or written.
    #[error("{name}: {cause}")]
    Io {
        /// The path, or another name for the stream.
        name: String,
        /// What the system reported.
        cause: std::io::Error,
    },
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
