//! The images and patterns that a scenario names. Each is read once, and each table is made from it once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::value::Value;
use super::{Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::input::{Pattern, Raster};
use crate::ir::graph::{I, Val};
use crate::ir::{Buffer, BufferId, Node};

/// What became of reading each file of one kind.
type Shelf<T> = HashMap<PathBuf, Result<Rc<T>, String>>;

#[derive(Default)]
pub struct Files {
    images: Shelf<Raster>,
    patterns: Shelf<Pattern>,
}

/// A file that an argument names.
pub struct Named {
    /// As it was written.
    pub name: Rc<str>,
    /// The same for every way of writing it.
    pub identity: PathBuf,
    pub span: Span,
    path: PathBuf,
}

impl<'g> Lowering<'g> {
    /// The file at the path `value`. `example` shows how to write one.
    pub fn named_file(&mut self, value: &Value<'g>, example: &str, span: Span) -> Lowered<Named> {
        let Value::Text(name) = value else {
            let problem = Problem::error(span, format!("this must be the path of a file, not {}", value.describe()));
            return Err(self.fail(problem.help(format!("write `{example}`"))));
        };
        let path = self.overrides.folder.join(&**name);
        Ok(Named { name: name.clone(), identity: path.canonicalize().unwrap_or(path.clone()), span, path })
    }

    pub fn image(&mut self, file: &Named) -> Lowered<Rc<Raster>> {
        self.shelved(file, |files| &mut files.images, Raster::read)
    }

    pub fn pattern(&mut self, file: &Named) -> Lowered<Rc<Pattern>> {
        self.shelved(file, |files| &mut files.patterns, Pattern::read)
    }

    fn shelved<T>(
        &mut self,
        file: &Named,
        shelf: fn(&mut Files) -> &mut Shelf<T>,
        read: fn(&Path) -> Result<T, String>,
    ) -> Lowered<Rc<T>> {
        if !self.inputs.contains_key(&file.path) {
            self.note_input(file.path.clone());
        }
        let contents =
            shelf(&mut self.files).entry(file.identity.clone()).or_insert_with(|| read(&file.path).map(Rc::new));
        contents.clone().map_err(|cause| self.error(file.span, format!("cannot read {}: {cause}", file.name)))
    }

    pub fn table(&mut self, words: impl IntoIterator<Item = u32>) -> BufferId {
        self.storage.buffer(Buffer::Table(words.into_iter().collect()))
    }

    /// A word of a table, or its last if `index` is past the end. A constant index gives a constant.
    pub fn look_up(&self, table: BufferId, index: I<'g>) -> Val<'g> {
        match (&self.storage.buffers[table.index()], index.0.known()) {
            (Buffer::Table(words), Some(at)) => self.graph.tuned(words[(at as usize).min(words.len() - 1)]),
            _ => self.graph.add(Node::Lookup { table, index: index.0.id }),
        }
    }
}
