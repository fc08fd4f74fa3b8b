//! Two classic trainers for two classes and a linear kernel: Platt's SMO, with the arithmetic of
//! the legacy C module bit for bit, and the simplified SMO, which picks partners at random.
//!
//! Neither always reaches the optimum, so whole runs check their answer and let the main solver
//! finish it. The decision function is f(x) = w·x − b.
//!
//! ```
//! use smo::Control;
//! use smo::classic::{Sample, Settings, seeded, train_platt};
//!
//! let sample = Sample::new(&[0.0, 0.0, 2.0, 2.0], 2, &[-1.0, 1.0])?;
//! let fit = train_platt(sample, Settings::default(), seeded(1), &Control::default())?;
//! assert_eq!((fit.weights, fit.b), (vec![0.5, 0.5], 1.0));
//! # Ok::<(), smo::Error>(())
//! ```

mod finish;
mod pair;
mod platt;
mod problem;
mod products;
mod scan;
mod simplified;
mod watch;

pub use finish::{Fit, finish, violation};
pub use platt::{State, Steps, seeded, train_platt};
pub use problem::{Sample, Settings};
pub use products::dot;
pub use scan::decision;
pub use simplified::{Simplified, simplified_loop, train_simplified};
