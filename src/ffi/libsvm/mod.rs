//! LIBSVM's binary interface, as a thin face over `train` and `model`.
//!
//! LIBSVM's decision values are positive for a pair's earlier class, and ours for the later one.
//! Everything in these structs has LIBSVM's sign.

pub mod abi;
mod arrays;
mod check;
mod exports;
mod file;
mod folds;
mod kernel_row;
mod model;
mod predict;
mod print;
mod problem;
mod train;
