//! The particles of a species that starts `from:` a table.

use std::rc::Rc;

use super::particle::Particle;
use super::value::{SpeciesId, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::{listed, suggestion};
use crate::diagnostic::{Problem, Span};
use crate::input::Sheet;
use crate::ir::Node;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{I, Val};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int, flushed};
use crate::syntax::ast::{Expr, Group, Statement};

const POSITION: [&str; 3] = ["x", "y", "z"];
const VELOCITY: [&str; 3] = ["vx", "vy", "vz"];

/// The place of a column in its table, and a number from it for each particle.
type Numbers = (usize, Vec<f64>);

/// The rows of a table that belong to one species.
#[derive(Clone)]
pub struct Roster {
    sheet: Rc<Sheet>,
    file: String,
    span: Span,
    /// Each row, with the member of the family that it is.
    pub rows: Vec<(usize, u32)>,
}

/// The heading of a variable's column in a dump. It must not be that of a built-in one.
pub fn column_name(variable: &str) -> String {
    let taken = ["species", "x", "y", "z", "vx", "vy", "vz"].contains(&variable);
    format!("{}{variable}", if taken { "var." } else { "" })
}

fn variables(group: &Group) -> impl Iterator<Item = String> {
    group
        .block
        .statements
        .iter()
        .filter_map(|it| if let Statement::Var { name, .. } = it { Some(column_name(&name.text)) } else { None })
}

impl Roster {
    fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::error(self.span, format!("in {}, {cause}", self.file))
    }

    /// The numbers of a column, unless the table lacks it or it is empty for this species.
    fn numbers(&self, name: &str) -> Result<Option<Numbers>, Problem> {
        let Some(column) = self.sheet.column(name) else { return Ok(None) };
        let cells: Vec<Option<f64>> = self
            .rows
            .iter()
            .map(|&(row, _)| self.sheet.number(row, column))
            .collect::<Result<_, _>>()
            .map_err(|it| self.problem(it))?;
        let bad = |test: &dyn Fn(&Option<f64>) -> bool| {
            cells.iter().position(test).map(|at| self.sheet.place(self.rows[at].0, column))
        };
        match (bad(&Option::is_none), bad(&|cell| cell.is_some_and(|it| !(it as f32).is_finite()))) {
            _ if cells.iter().all(Option::is_none) => Ok(None),
            (Some(place), _) => {
                Err(self.problem(format!("{place} is empty")).help("fill it in, or leave the whole column empty"))
            }
            (_, Some(place)) => Err(self.problem(format!("{place} is too large"))),
            _ => Ok(Some((column, cells.into_iter().flatten().collect()))),
        }
    }
}

impl<'g> Lowering<'g> {
    pub fn roster(&mut self, group: &'g Group, family: Option<u32>, expr: &'g Expr) -> Lowered<Roster> {
        let Value::Text(file) = self.constant(&format!("{} from:", group.name.text), expr, Type::Any, "`from`")? else {
            return Err(self.fail(
                Problem::error(expr.span, "`from` must be the path of a table").help("write `from: \"particles.csv\"`"),
            ));
        };
        let own: Vec<String> = variables(group).collect();
        let axes = self.world.axes();
        let built_in = [&["species", "kind"], &POSITION[..axes], self.heading_column(), &VELOCITY[..axes]].concat();
        let known: Vec<&str> = built_in.into_iter().chain(own.iter().map(String::as_str)).collect();
        let path = self.overrides.folder.join(&*file);
        self.note_input(path.clone());
        let sheet = Sheet::read(&path, &known);
        let sheet = sheet.map_err(|cause| self.error(expr.span, format!("cannot read {file}: {cause}")))?;
        let mut roster = Roster { rows: Vec::new(), sheet: Rc::new(sheet), file: file.to_string(), span: expr.span };
        roster.rows = self.rows_of(&roster, group, family).map_err(|problem| self.fail(problem))?;
        if roster.rows.is_empty() {
            self.problems.push(Problem::warning(expr.span, format!("{file} has no row for `{}`", group.name.text)));
        }
        for (column, heading) in roster.sheet.columns().enumerate() {
            let base = |name: &str| {
                heading
                    .to_lowercase()
                    .strip_prefix(&name.to_lowercase())
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            if !known.iter().any(|name| base(name))
                && roster.rows.iter().any(|&(row, _)| !roster.sheet.text(row, column).is_empty())
            {
                let problem = Problem::warning(
                    expr.span,
                    format!("`{}` has no use for the column `{heading}` of {file}", group.name.text),
                );
                self.problems.push(problem.help(
                    suggestion(heading, known.clone()).unwrap_or(format!("declare `var {heading} = 0` to read it")),
                ));
            }
        }
        Ok(roster)
    }

    /// The column of headings, if the world has those.
    fn heading_column(&self) -> &'static [&'static str] {
        if self.world.axes() == 2 { &["heading"] } else { &[] }
    }

    /// Picks rows by their `species` column. With no such column they all belong here.
    fn rows_of(&self, roster: &Roster, group: &Group, family: Option<u32>) -> Result<Vec<(usize, u32)>, Problem> {
        let (sheet, own) = (&roster.sheet, group.name.text.as_str());
        let (species, kinds) = (sheet.column("species"), sheet.column("kind"));
        let names: Vec<&str> = self.outline.species().map(|it| it.name.text.as_str()).collect();
        let mut rows = Vec::new();
        for row in 0..sheet.rows() {
            let written = species.map_or(own, |column| sheet.text(row, column));
            let (name, member) = written
                .strip_suffix(']')
                .and_then(|it| it.split_once('['))
                .map_or((written, None), |(a, b)| (a.trim(), Some(b)));
            let place = || species.or(kinds).map_or(String::new(), |column| format!("{}: ", sheet.place(row, column)));
            let Some(&name) = names
                .iter()
                .find(|it| **it == name)
                .or_else(|| names.iter().find(|it| it.to_lowercase() == name.to_lowercase()))
            else {
                let help = suggestion(name, names.clone())
                    .unwrap_or(format!("the scenario has {}", listed(names.clone(), "and")));
                return Err(roster.problem(format!("{}no species is named `{name}`", place())).help(help));
            };
            if name == own {
                let member = member.or(kinds.map(|column| sheet.text(row, column))).or(family.is_none().then_some("0"));
                let member = member
                    .and_then(|it| it.trim().parse().ok())
                    .filter(|&it| it < family.unwrap_or(1))
                    .ok_or_else(|| {
                        roster
                            .problem(format!("{}no member of `{own}` is named", place()))
                            .help(format!("write `{own}[0]` in a `species` column, or 0 in a `kind` column"))
                    })?;
                rows.push((row, member));
            }
        }
        Ok(rows)
    }

    fn by_row(&mut self, words: Vec<u32>, row: I<'g>) -> Val<'g> {
        let table = self.table(words);
        self.graph.add(Node::Lookup { table, index: row.0.id })
    }

    /// All of some columns, or none of them.
    fn together(&mut self, roster: &Roster, names: &[String]) -> Lowered<Option<Vec<Numbers>>> {
        let columns: Vec<_> =
            names.iter().map(|name| roster.numbers(name)).collect::<Result<_, _>>().map_err(|it| self.fail(it))?;
        match (columns.iter().position(Option::is_some), columns.iter().position(Option::is_none)) {
            (Some(given), Some(missing)) => {
                Err(self
                    .fail(roster.problem(format!("there is a column `{}` but no `{}`", names[given], names[missing]))))
            }
            _ => Ok(columns.into_iter().collect::<Option<_>>().filter(|_| !names.is_empty())),
        }
    }

    /// A value of the shape of `model` from the columns `names`, if the table has those.
    fn read_value(
        &mut self,
        roster: &Roster,
        names: &[String],
        model: &Value<'g>,
        row: I<'g>,
    ) -> Lowered<Option<Value<'g>>> {
        let Some(columns) = self.together(roster, names)? else { return Ok(None) };
        let mut columns = columns.into_iter();
        Ok(Some(model.map_words(&mut |_, is_float| {
            let encode =
                |number: f64| if is_float { flushed(number as f32) } else { u32::from(number != 0.0).wrapping_neg() };
            let word = self.by_row(columns.next().into_iter().flat_map(|it| it.1).map(encode).collect(), row);
            if is_float { Float(word).assume(Bounds::FINITE).0 } else { word }
        })))
    }

    /// Starts the particle in scope from its `row`. What the table lacks takes its starting value.
    pub fn start_from(&mut self, id: SpeciesId, roster: &Roster, row: I<'g>) -> Lowered<()> {
        let (names, zero) =
            (|names: &[&str]| names.iter().map(|&it| it.to_owned()).collect::<Vec<_>>(), self.graph.float(0.0));
        let kind = Int(self.by_row(roster.rows.iter().map(|it| it.1).collect(), row));
        let mut particle = Particle {
            kind: self.kind_from(kind, self.species[id.0].kinds(), true),
            ..self.scope.particle.clone().ok_or(Failed)?
        };
        let (mut fixed, axes) = (Vec::new(), self.world.axes());
        for (axis, (column, numbers)) in
            self.together(roster, &names(&POSITION[..axes]))?.into_iter().flatten().enumerate()
        {
            let (side, extent) = (self.world.size[axis], self.world.space.extent[axis]);
            if let Some(at) = numbers.iter().position(|it| !(0.0..=f64::from(side)).contains(it)) {
                let place = roster.sheet.place(roster.rows[at].0, column);
                return Err(self.fail(
                    roster.problem(format!("{place} is {}, outside a world that runs from 0 to {side}", numbers[at])),
                ));
            }
            // Whole quanta, so that the positions of a dump come back exactly.
            let quanta =
                numbers.iter().map(|it| ((it / self.world.quantum()).round() as u32).min(extent - 1)).collect();
            particle.position[axis] = Int(self.by_row(quanta, row));
            fixed.push("position");
        }
        self.scope = self.scope.clone().over(particle);
        for (property, columns, model) in [
            ("heading", self.heading_column(), Value::Angle(zero)),
            ("velocity", &VELOCITY[..axes], Value::Vector(vec![zero; axes])),
        ] {
            if let Some(value) = self.read_value(roster, &names(columns), &model, row)? {
                self.set_property(property, &value.map(intrinsic::settle).floats().ok_or(Failed)?, roster.span)?;
                fixed.push(property);
            }
        }
        self.starting_values(id, &fixed, &mut |cx, name, shape| {
            cx.read_value(roster, &shape.word_names(&column_name(name)), shape, row)
        });
        Ok(())
    }
}
