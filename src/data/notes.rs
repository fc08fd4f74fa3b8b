//! What the reading of a table did to its columns and rows.

/// What the reading of a table did besides taking numbers as they stand.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// In the order of the columns. One column may have several.
    pub columns: Vec<ColumnNote>,
    /// The number of rows without a label, in a file that has labels.
    pub unlabelled: usize,
    /// In training, the places of the rows that were left out for that, among all rows and from 0.
    pub left_out: Vec<usize>,
}

/// Something that was done to a column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColumnNote {
    /// The column's name, or "column 3".
    pub name: String,
    /// What was done.
    pub treatment: Treatment,
    /// The number of rows that it was done to.
    pub rows: usize,
}

/// What can be done to a column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Treatment {
    /// It became a 0/1 feature for each of this many categories.
    OneHot(usize),
    /// Its gaps were filled with this median.
    Filled(f64),
    /// Its gaps are a category of their own.
    GapCategory,
    /// Categories that training never saw, a gap among them, set none of its features.
    Unseen,
    /// It was left out for having no values.
    Empty,
    /// It was left out as text that is nearly all distinct.
    Distinct,
    /// It was left out as an id.
    Id,
}

impl Treatment {
    /// A word for it, for programs.
    pub fn key(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::OneHot(_) => ("one_hot", "one feature for each category"),
            Self::Filled(_) => ("filled", "gaps filled with the training median"),
            Self::GapCategory => ("gap_category", "gaps taken as a category"),
            Self::Unseen => ("unseen", "categories that training never saw"),
            Self::Empty => ("left_out_empty", "left out, as empty"),
            Self::Distinct => {
                ("left_out_distinct", "left out, as text that is nearly all distinct")
            }
            Self::Id => ("left_out_id", "left out, as an id"),
        }
    }
}

impl Notes {
    /// A line for each kind of thing that was done, for a reader.
    pub fn lines(&self) -> Vec<String> {
        const SHOWN: usize = 8;
        let rows = |count| format!("{count} row{}", if count == 1 { "" } else { "s" });
        let describe = |note: &&ColumnNote| {
            let name = note.name.replace(char::is_control, "\u{fffd}");
            match note.treatment {
                Treatment::OneHot(categories) => format!("{name} ({categories})"),
                Treatment::Empty | Treatment::Distinct | Treatment::Id => name,
                _ => format!("{name} ({})", rows(note.rows)),
            }
        };
        let mut kinds: Vec<(&str, Vec<&ColumnNote>)> = Vec::new();
        for note in &self.columns {
            let heading = note.treatment.words().1;
            match kinds.iter_mut().find(|kind| kind.0 == heading) {
                Some(kind) => kind.1.push(note),
                None => kinds.push((heading, vec![note])),
            }
        }
        let line = |(heading, notes): &(&str, Vec<&ColumnNote>)| {
            let names = notes.iter().take(SHOWN).map(describe).collect::<Vec<_>>().join(", ");
            match notes.len().saturating_sub(SHOWN) {
                0 => format!("{heading}: {names}"),
                more => format!("{heading}: {names} and {more} more"),
            }
        };
        let fate = if self.left_out.is_empty() { "not scored" } else { "left out" };
        let unlabelled = format!("{fate}, for want of a label: {}", rows(self.unlabelled));
        kinds.iter().map(line).chain((self.unlabelled > 0).then_some(unlabelled)).collect()
    }
}
