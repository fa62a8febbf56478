//! The rows of a reaction table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::Error;
use crate::check::suggestion;
use crate::diagnostic::{Problem, Span};
use crate::import::MOST_SPECIES;
use crate::import::foreign::{Foreign, NOT_NEGATIVE, SHARE, Word, whole};
use crate::import::script::Script;
use crate::input::{Rows, excerpt};

/// Each kind of row, as it is written.
const FORMS: [&str; 7] = [
    "diffusion,SPECIES,LENGTH",
    "name,SPECIES,TEXT",
    "color,SPECIES,R,G,B",
    "background,R,G,B",
    "birth,SPECIES,CHANCE",
    "death,SPECIES,CHANCE",
    "spontaneous,FROM,TO,CHANCE",
];
const CONTACT: &str = "CATALYST,SUBSTRATE,PRODUCT,CHANCE";

#[derive(Default)]
pub struct Table {
    pub species: BTreeMap<u32, Species>,
    /// The chance of each, and its row.
    pub changes: BTreeMap<Change, (f64, Span)>,
    pub background: Option<[u8; 3]>,
}

#[derive(Default)]
pub struct Species {
    pub name: Option<String>,
    pub color: Option<[u8; 3]>,
    pub stride: Option<f64>,
    /// Where it first appears.
    mention: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Contact { catalyst: u32, from: u32, to: u32 },
    Birth(u32),
    Turn { from: u32, to: u32 },
    Death(u32),
}

fn keyword(form: &str) -> &str {
    form.split(',').next().unwrap_or(form)
}

fn form_of(row: &[Word], numbers: &Rows) -> Option<&'static str> {
    let word = row[0].text.to_lowercase().replace("colour", "color");
    FORMS.into_iter().find(|form| keyword(form) == word).or(numbers.number(&word).is_ok().then_some(CONTACT))
}

impl Table {
    pub fn read(file: &Foreign, script: &mut Script) -> Result<Self, Error> {
        let (rows, numbers) = file.rows("a reaction table")?;
        // A rule has a cell that is a number, or two numbers within a cell if its separator is wrong.
        let is_title = |row: &&Vec<Word>| {
            let parts = row.iter().flat_map(|cell| cell.text.split([',', ';', '|', '\t', ' ']));
            form_of(row, &numbers).is_none()
                && row.iter().all(|cell| numbers.number(&cell.text).is_err())
                && parts.filter(|part| part.parse::<f64>().is_ok()).count() < 2
        };
        let titles = rows.iter().take_while(is_title).count();
        if titles == rows.len() {
            return Err(file.fault("it has no row of a reaction table, such as `diffusion,0,1`"));
        }
        if let Some(title) = rows[..titles].first() {
            script.note(format_args!("skipped the title, which starts `{}`", excerpt(&title[0].text)));
        }
        let mut table = Self::default();
        file.read_all(&rows[titles..], |row| table.add(row, &numbers))?;
        file.read_all(&table.species, |(id, species)| {
            let problem = || Problem::error(species.mention, format!("species {id} has no `diffusion` row"));
            species.stride.map(drop).ok_or_else(|| problem().help(format!("add one, such as `diffusion,{id},1`")))
        })?;
        if table.species.is_empty() {
            return Err(file.fault("it has no species; add a row such as `diffusion,0,1`"));
        }
        let count = table.changes.len();
        table
            .changes
            .retain(|it, _| !matches!(it, Change::Contact { from, to, .. } | Change::Turn { from, to } if from == to));
        if table.changes.len() < count {
            script.note("skipped the rows that turn a species into itself");
        }
        Ok(table)
    }

    fn add(&mut self, row: &[Word], numbers: &Rows) -> Result<(), Problem> {
        let Some(form) = form_of(row, numbers) else {
            let help = suggestion(&row[0].text, FORMS.map(keyword));
            let help = help.unwrap_or(format!("a row is one of `{}`, or `{CONTACT}`", FORMS.join("`, `")));
            return Err(row[0].error("starts no row of a reaction table").help(help));
        };
        let cells = form.split(',').count();
        if row.len() != cells {
            let problem = Problem::error(whole(row), format!("this row needs {cells} cells, and has {}", row.len()));
            let hint = if row.len() > cells { ", with quotes round a cell that holds the separator" } else { "" };
            return Err(problem.help(format!("write it as `{form}`{hint}")));
        }
        let number = |cell: &Word, what, range| cell.within(numbers.number(&cell.text), what, range);
        let color = || {
            let channel = |at: usize| number(&row[cells - at], "a colour", 0.0..=255.0).map(|it| it.round() as u8);
            Ok::<_, Problem>([channel(3)?, channel(2)?, channel(1)?])
        };
        let mut id = |at: usize| self.mention(&row[at], number(&row[at], "a species", 0.0..=1e6)?);
        let change = match keyword(form) {
            "background" => return set(&mut self.background, color()?, row),
            word @ ("diffusion" | "name" | "color") => {
                let id = id(1)?;
                let species = self.species.entry(id).or_default();
                return match word {
                    "name" => set(&mut species.name, row[2].text.clone(), row),
                    "color" => set(&mut species.color, color()?, row),
                    _ => set(&mut species.stride, number(&row[2], "a step", NOT_NEGATIVE)?, row),
                };
            }
            "birth" => Change::Birth(id(1)?),
            "death" => Change::Death(id(1)?),
            "spontaneous" => Change::Turn { from: id(1)?, to: id(2)? },
            _ => Change::Contact { catalyst: id(0)?, from: id(1)?, to: id(2)? },
        };
        let chance = number(&row[cells - 1], "a chance", SHARE)?;
        match self.changes.entry(change) {
            Entry::Vacant(slot) => {
                slot.insert((chance, whole(row)));
                Ok(())
            }
            Entry::Occupied(first) => Err(Problem::error(whole(row), "this reaction is given twice")
                .also(first.get().1, "first here")
                .help("keep one row, with the chance that you mean")),
        }
    }

    /// The species that `cell` numbers.
    fn mention(&mut self, cell: &Word, id: f64) -> Result<u32, Problem> {
        if id.fract() != 0.0 {
            return Err(cell.error("is not the number of a species").help("they count from 0"));
        }
        if self.species.len() == MOST_SPECIES && !self.species.contains_key(&(id as u32)) {
            return Err(cell.error(format_args!("makes more than {MOST_SPECIES} species")));
        }
        self.species.entry(id as u32).or_insert(Species { mention: cell.span, ..Species::default() });
        Ok(id as u32)
    }
}

fn set<T: PartialEq>(slot: &mut Option<T>, value: T, row: &[Word]) -> Result<(), Problem> {
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(Problem::error(whole(row), "this contradicts an earlier row").help("keep the one that you mean"));
    }
    *slot = Some(value);
    Ok(())
}
