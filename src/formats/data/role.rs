//! What a column of a table is for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Gives features, from this place in a record.
    Feature(u32),
    /// The same, but even its numbers are taken as text.
    Category(u32),
    Label,
    Group,
    Weight,
    Ignored,
    /// Without a name or values, as a spreadsheet's margin is.
    Blank,
}

impl Role {
    /// Its place in a record, if it gives features.
    pub fn feature(self) -> Option<usize> {
        match self {
            Role::Feature(at) | Role::Category(at) => Some(at as usize),
            _ => None,
        }
    }
}
