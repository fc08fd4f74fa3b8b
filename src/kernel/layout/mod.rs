//! Rows laid out for vector code.
//!
//! [`Coordinates`] turn rows into [`Points`]. [`Panels`] pack some points, and evaluate the kernel
//! between those and any others.

mod chunk;
mod coordinates;
mod indicators;
mod lookup;
mod panels;
mod point;
mod points;
mod rare;
mod sparse_placer;

pub(crate) use coordinates::Coordinates;
pub(crate) use panels::{Panels, STRIDE_UNIT, TILE, Weights};
pub(crate) use point::Point;
pub(crate) use points::{F32_RANGE, Points};
