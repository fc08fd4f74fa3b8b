//! The legacy interface, compared with the C that it replaces.

mod headers;
