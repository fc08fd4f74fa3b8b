//! Finding a model's columns in a table.

use std::collections::HashMap;

use super::choice::{listed, twice};
use super::columns::Columns;
use super::names::loosely;
use super::role::Role;
use super::{LabelColumn, trained_names};
use crate::control::Control;
use crate::data::{Encoding, Schema};
use crate::error::Result;
use crate::formats::counted;
use crate::formats::place::Place;
use crate::limits;
use crate::model::Model;

impl Columns<'_> {
    /// The roles in a file that `model` is to predict.
    pub fn for_model(mut self, model: &Model, control: &Control) -> Result<Vec<Role>> {
        let (whole, model) = (model, model.parts());
        let names = trained_names(model);
        if self.layout.header.is_some() && !names.is_empty() {
            self.match_names(&names, &model.schema)?;
        } else {
            let guessed = self.match_places(model)?;
            guessed.map_or(Ok(()), |label| self.refuse_label_in_front(label, whole, control))?;
        }
        let mut roles = self.finish();
        for role in &mut roles {
            if let (Role::Feature(at), Some(preparation)) = (*role, &model.schema.preparation)
                && let Encoding::Texts(_) = preparation.columns[at as usize].encoding
            {
                *role = Role::Category(at);
            }
        }
        Ok(roles)
    }

    fn match_names(&mut self, trained: &[&String], schema: &Schema) -> Result<()> {
        limits::check_spare(128 * trained.len())?;
        let features = (0..).map(Role::Feature).zip(trained.iter().copied());
        let is_usual = self.options.label == LabelColumn::Usual;
        let label = schema.label_name.iter().filter(|_| is_usual);
        let mut wanted: Vec<_> = features.chain(label.map(|l| (Role::Label, l))).collect();
        // A preparation calls a column without a name by its number.
        let has_unnamed_label = schema.label_name.as_deref() == Some("");
        let name = |column: usize| match schema.preparation {
            Some(_) if !has_unnamed_label => self.layout.place(column).title(),
            _ => self.layout.names()[column].clone(),
        };
        let names = Vec::from_iter((0..self.roles.len()).map(name));
        for spell in [str::to_owned, loosely] {
            // Columns of one name are taken in their order.
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
            for &column in self.open().iter().rev() {
                (by_name.entry(spell(&names[column])).or_default()).push(column);
            }
            let mut taken = Vec::new();
            wanted.retain(|&(role, name)| {
                let column = by_name.get_mut(&spell(name)).and_then(Vec::pop);
                taken.extend(column.map(|column| (column, role)));
                column.is_none()
            });
            for (column, role) in taken {
                if let Some(&twin) = by_name[&spell(&names[column])].last() {
                    return Err(twice(self.layout, column, twin));
                }
                self.roles[column] = Some(role);
            }
        }
        wanted.retain(|&(role, _)| role != Role::Label);
        if wanted.is_empty() {
            return Ok(());
        }
        let line = self.layout.header.as_ref().map_or(1, |header| header.0);
        Err(Place::line(line).blame(format!(
            "the header on line {line} lacks {} that the model was trained on: {}",
            counted(wanted.len(), "column"),
            listed(wanted.iter().map(|&(_, name)| name))
        )))
    }
}
