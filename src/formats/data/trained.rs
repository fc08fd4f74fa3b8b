//! The columns that a model was trained on.

use crate::model::ModelParts;

/// Whether a model's columns are the indices of LIBSVM text, and not those of a table.
pub(super) fn is_from_text(model: &ModelParts) -> bool {
    model.vectors.is_sparse() && model.schema.preparation.is_none()
}

/// The names of a model's columns in a table; none if it had no header.
pub(super) fn trained_names(model: &ModelParts) -> Vec<&String> {
    match &model.schema.preparation {
        Some(preparation) if !preparation.has_header => Vec::new(),
        Some(preparation) => preparation.columns.iter().map(|column| &column.name).collect(),
        None => model.schema.feature_names.iter().collect(),
    }
}

/// The number of a model's columns in a table.
pub(super) fn trained_width(model: &ModelParts) -> usize {
    model.schema.preparation.as_ref().map_or(model.vectors.features(), |p| p.columns.len())
}
