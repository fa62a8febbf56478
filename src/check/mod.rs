//! Sorts declarations into an [`Outline`], and reports the faults that need no types: repeated and
//! reserved names, unknown properties, and lines in the wrong kind of block.
//!
//! Types are checked during lowering, because functions are inlined and lists are unrolled.

mod properties;

use std::collections::BTreeMap;

pub use properties::{BlockKind, Property};

use crate::diagnostic::{Problem, Span, closest};
use crate::syntax::ast::{Block, Call, Declaration, Expr, Function, Group, Name, Reaction, Statement};

/// Names whose meaning nothing may hide.
const RESERVED: [&str; 7] = ["step", "time", "size", "position", "heading", "velocity", "kind"];
/// The most species, and the most substrates, counting each member of a family.
pub const MAX_MEMBERS: usize = 256;

/// What a top-level name stands for.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Param { value: &'a Expr, range: Option<&'a Expr> },
    Let(&'a Expr),
    Var { start: &'a Expr, next: &'a Expr },
    Measure(&'a Expr),
    Species(&'a Group),
    Substrate(&'a Group),
}

impl Definition<'_> {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Param { .. } => "param",
            Self::Let(_) => "let",
            Self::Var { .. } => "var",
            Self::Measure(_) => "measure",
            Self::Species(_) => "species",
            Self::Substrate(_) => "substrate",
        }
    }
}

/// A scenario's declarations by name. The maps are sorted, so the order in the file never reaches a result.
#[derive(Default)]
pub struct Outline<'a> {
    pub names: BTreeMap<&'a str, (&'a Name, Definition<'a>)>,
    pub functions: BTreeMap<&'a str, &'a Function>,
    pub reactions: Vec<&'a Reaction>,
    pub forces: Vec<&'a Call>,
    pub walls: Vec<&'a Call>,
    pub world: Option<&'a Block>,
    pub render: Option<&'a Block>,
}

impl<'a> Outline<'a> {
    pub fn new(declarations: &'a [Declaration], problems: &mut Vec<Problem>) -> Self {
        let mut outline = Self::default();
        for declaration in declarations {
            outline.declare(declaration, problems);
        }
        outline
    }

    pub fn species(&self) -> impl Iterator<Item = &'a Group> {
        self.names
            .values()
            .filter_map(|entry| if let Definition::Species(group) = entry.1 { Some(group) } else { None })
    }

    pub fn substrates(&self) -> impl Iterator<Item = &'a Group> {
        self.names.values().filter_map(|it| if let Definition::Substrate(group) = it.1 { Some(group) } else { None })
    }

    fn declare(&mut self, declaration: &'a Declaration, problems: &mut Vec<Problem>) {
        let (name, definition) = match declaration {
            Declaration::Param { name, value, range } => (name, Definition::Param { value, range: range.as_ref() }),
            Declaration::Let { name, value } => (name, Definition::Let(value)),
            Declaration::Var { name, start, next } => (name, Definition::Var { start, next }),
            Declaration::Measure { name, value } => (name, Definition::Measure(value)),
            Declaration::Species(group) => {
                check_block(&group.block, BlockKind::Species, problems);
                (&group.name, Definition::Species(group))
            }
            Declaration::Substrate(group) => {
                check_block(&group.block, BlockKind::Substrate, problems);
                (&group.name, Definition::Substrate(group))
            }
            Declaration::Fn(function) => {
                function.parameters.iter().for_each(|name| problems.extend(reserved(name)));
                repeats(&function.parameters, problems);
                let first = *self.functions.entry(&function.name.text).or_insert(function);
                return repeats([&first.name, &function.name], problems);
            }
            Declaration::World(block) => return single_block(&mut self.world, block, BlockKind::World, problems),
            Declaration::Render(block) => return single_block(&mut self.render, block, BlockKind::Render, problems),
            Declaration::React(reaction) => return self.reactions.push(reaction),
            Declaration::Force(call) => return self.forces.push(call),
            Declaration::Wall(call) => return self.walls.push(call),
        };
        match reserved(name) {
            Some(problem) => problems.push(problem),
            None => repeats([self.names.entry(&name.text).or_insert((name, definition)).0, name], problems),
        }
    }
}

/// The value of a block's property, if it is given.
pub fn property<'a>(block: &'a Block, wanted: &str) -> Option<&'a Expr> {
    block.statements.iter().find_map(|statement| match statement {
        Statement::Property { name, value } if name.text == wanted => Some(value),
        _ => None,
    })
}

/// The fault in declaring `name`, if nothing may be called that.
pub fn reserved(name: &Name) -> Option<Problem> {
    RESERVED.contains(&name.text.as_str()).then(|| {
        Problem::error(name.span, format!("`{}` is built in and cannot be declared again", name.text))
            .help(format!("choose another name, such as `my_{}`", name.text))
    })
}

/// "did you mean", if one of `known` is close to `word`.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, known).map(|name| format!("did you mean `{name}`?"))
}

/// Names in backticks, as a phrase.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn repeats<'a>(names: impl IntoIterator<Item = &'a Name>, problems: &mut Vec<Problem>) {
    let mut seen: BTreeMap<&str, Span> = BTreeMap::new();
    for name in names {
        let first = *seen.entry(&name.text).or_insert(name.span);
        if first != name.span {
            let problem = Problem::error(name.span, format!("`{}` is defined twice", name.text));
            problems.push(problem.label("again here").also(first, "first here"));
        }
    }
}

fn single_block<'a>(slot: &mut Option<&'a Block>, block: &'a Block, kind: BlockKind, problems: &mut Vec<Problem>) {
    check_block(block, kind, problems);
    let first = slot.get_or_insert(block);
    if first.keyword != block.keyword {
        let problem = Problem::error(block.keyword, format!("there are two `{}` blocks", kind.keyword()));
        problems.push(problem.also(first.keyword, "the first").help("merge them into one"));
    }
}

fn check_block(block: &Block, kind: BlockKind, problems: &mut Vec<Problem>) {
    let mut names = Vec::new();
    for statement in &block.statements {
        match statement {
            Statement::Property { name, .. } => {
                names.push(name);
                problems.extend(unknown_property(name, kind));
            }
            Statement::Var { name, .. } if kind == BlockKind::Species => {
                problems.extend(reserved(name));
            }
            Statement::Var { name, .. } => problems.push(
                Problem::error(name.span, format!("a `{}` block cannot have variables", kind.keyword()))
                    .help("`let` names a value; `var` belongs in a species or at the top level"),
            ),
            _ if kind == BlockKind::World => {
                let problem = Problem::error(statement.span(), "a `world` block holds only properties");
                problems.push(problem.help("write each as `name: value`, such as `size: 800x600`"));
            }
            _ => {}
        }
    }
    repeats(names, problems);
    let variables = block.statements.iter().filter_map(|statement| match statement {
        Statement::Var { name, .. } => Some(name),
        _ => None,
    });
    repeats(variables, problems);
}

fn unknown_property(name: &Name, kind: BlockKind) -> Option<Problem> {
    let names = |kind: BlockKind| kind.properties().iter().map(|property| property.name);
    let word = name.text.as_str();
    if names(kind).any(|known| known == word) {
        return None;
    }
    let home = BlockKind::ALL.into_iter().find(|&other| names(other).any(|known| known == word));
    let help = home
        .map(|home| format!("`{word}:` belongs in a `{}` block", home.keyword()))
        .or_else(|| suggestion(word, names(kind)))
        .unwrap_or_else(|| format!("it takes {}", listed(names(kind), "and")));
    Some(Problem::error(name.span, format!("a `{}` block has no property `{word}`", kind.keyword())).help(help))
}
