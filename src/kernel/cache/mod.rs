//! Stored rows of the Gram matrix. Cheap values are better computed again than read from memory.

mod gather;
mod lines;
mod memory;
mod policy;
mod rows;

pub(crate) use gather::OnDemand;
pub(crate) use memory::CacheMemory;
pub(crate) use policy::KernelCache;
pub(crate) use rows::CachedRows;
