//! Statistics and dumps as files. Both are opened before the run, so that a bad path costs no time.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use super::{Checkpoint, Simulation, Statistics};
use crate::output::{Existing, Ledger, MadeFolders, OutputError, Plot, StagedFile, write_npy};
use crate::{Error, Scenario};

/// A CSV file in the making.
struct Table {
    writer: csv::Writer<StagedFile>,
    cell: String,
}

impl Table {
    fn create<'a>(path: &Path, header: impl IntoIterator<Item = &'a str>) -> Result<Self, OutputError> {
        let mut table = Self { writer: csv::Writer::from_writer(StagedFile::create(path)?), cell: String::new() };
        table.writer.write_record(header).map_err(|error| table.failed(error))?;
        Ok(table)
    }

    fn failed(&self, error: csv::Error) -> OutputError {
        OutputError::io(self.writer.get_ref().path(), error.into())
    }

    /// A row of `first` and then numbers, each as short as reads back exactly. `None` leaves a cell empty.
    fn row(&mut self, first: &str, numbers: impl Iterator<Item = Option<f64>>) -> Result<(), OutputError> {
        let written = self.writer.write_field(first).and_then(|()| {
            for number in numbers {
                self.cell.clear();
                let _ = match number {
                    Some(number) if number != 0.0 && !(1e-6..1e16).contains(&number.abs()) => {
                        write!(self.cell, "{number:e}")
                    }
                    Some(number) => write!(self.cell, "{number}"),
                    None => Ok(()),
                };
                self.writer.write_field(&self.cell)?;
            }
            self.writer.write_record(None::<&str>)
        });
        written.map_err(|error| self.failed(error))
    }

    fn finish(self) -> Result<StagedFile, OutputError> {
        let path = self.writer.get_ref().path().to_owned();
        self.writer.into_inner().map_err(|error| OutputError::io(&path, error.into_error()))
    }
}

/// A CSV file with a row of [`Statistics`] for each moment. It appears under its name only when finished.
pub struct StatisticsFile(Table);

impl StatisticsFile {
    /// Starts the file with its header: `step`, a count for each species, then each measure.
    pub fn create(path: impl AsRef<Path>, scenario: &Scenario) -> Result<Self, Error> {
        Ok(Self(Table::create(path.as_ref(), ["step"].into_iter().chain(column_names(scenario)))?))
    }

    /// The rows that lead up to a checkpoint, from the table at `path`, or beside it if the run was cut short. There are
    /// none if neither is of that run.
    pub fn rows<'a>(
        path: &Path,
        scenario: &'a Scenario,
        checkpoint: &Checkpoint,
    ) -> impl Iterator<Item = Statistics> + use<'a> {
        let (last, step) = (checkpoint.last_row(), checkpoint.last_row().map_or(0, |(step, _)| step));
        let rows = move |path: &Path| Self::read(path, scenario).take_while(move |row| row.step <= step);
        let leads_up = |path: &PathBuf| last.is_some() && rows(path).last().map(|row| row.fingerprint()) == last;
        let found = [Existing::partial(path), path.to_owned()].into_iter().filter(|it| it.is_file()).find(leads_up);
        found.into_iter().flat_map(move |path| rows(&path))
    }

    fn read<'a>(path: &Path, scenario: &'a Scenario) -> impl Iterator<Item = Statistics> + use<'a> {
        let header = || ["step"].into_iter().chain(column_names(scenario));
        let reader =
            csv::Reader::from_path(path).ok().and_then(|mut it| it.headers().ok()?.iter().eq(header()).then_some(it));
        reader.into_iter().flat_map(csv::Reader::into_records).map_while(|record| {
            let numbers: Vec<f64> = record.ok()?.iter().map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
            let mut columns = column_names(scenario).map(str::to_owned).zip(numbers[1..].iter().copied());
            let counts =
                columns.by_ref().take(scenario.model.kinds.len()).map(|(name, it)| (name, it as u32)).collect();
            Some(Statistics { step: numbers[0] as u32, counts, measures: columns.collect() })
        })
    }

    /// Adds a row.
    pub fn push(&mut self, statistics: &Statistics) -> Result<(), Error> {
        Ok(self.0.row(&statistics.step.to_string(), statistics.columns().map(|(_, value)| Some(value)))?)
    }

    /// Moves the file into place.
    pub fn finish(self, existing: Existing) -> Result<(), Error> {
        Ok(self.0.finish()?.commit(existing)?)
    }
}

/// A PNG chart of [`Statistics`]. It appears under its name only when finished.
pub struct PlotFile(Plot);

impl PlotFile {
    /// Starts a chart of the columns `y`, or of all if that is empty, against the column `x`, or against `step`.
    pub fn create(path: impl AsRef<Path>, scenario: &Scenario, x: Option<&str>, y: &[&str]) -> Result<Self, Error> {
        let names: Vec<&str> = column_names(scenario).collect();
        Ok(Self(Plot::create(path.as_ref(), &names, scenario.model.kinds.len(), x, y)?))
    }

    /// Adds a moment.
    pub fn push(&mut self, statistics: &Statistics) {
        self.0.push(statistics.step, &statistics.columns().map(|(_, value)| value).collect::<Vec<_>>());
    }

    /// Draws the chart and moves it into place.
    pub fn finish(self, existing: Existing) -> Result<(), Error> {
        Ok(self.0.finish()?.commit(existing)?)
    }
}

fn column_names(scenario: &Scenario) -> impl Iterator<Item = &str> {
    let counts = scenario.model.kinds.iter().map(|kind| kind.name.as_str());
    counts.chain(scenario.model.measures.iter().map(|measure| measure.name.as_str()))
}

/// A folder that is to hold one state: `particles.csv`, and a `NAME.npy` for each substrate.
pub struct Dump {
    particles: Table,
    header: Vec<String>,
    arrays: Vec<PathBuf>,
    ledger: Ledger,
    /// Declared last, so that a folder made for a run that failed is empty by the time that it is removed.
    _made: MadeFolders,
}

impl Dump {
    /// The files that a dump of `scenario` consists of: the table of particles, and then an array for each substrate.
    pub fn files(folder: impl AsRef<Path>, scenario: &Scenario) -> Vec<PathBuf> {
        let arrays = scenario.model.substrates.iter().map(|substrate| format!("{}.npy", substrate.name));
        ["particles.csv".to_owned()].into_iter().chain(arrays).map(|name| folder.as_ref().join(name)).collect()
    }

    /// Makes the folder, and checks that its files can be written.
    pub fn create(folder: impl AsRef<Path>, scenario: &Scenario) -> Result<Self, Error> {
        let (folder, model) = (folder.as_ref().to_owned(), &scenario.model);
        let made = MadeFolders::create(&folder).map_err(|error| OutputError::io(&folder, error))?;
        let mut arrays = Self::files(&folder, scenario);
        let table = arrays.remove(0);
        for path in &arrays {
            StagedFile::create(path)?;
        }
        let names = || model.kinds.iter().flat_map(|kind| &kind.attributes).map(|attribute| attribute.name.as_str());
        let built_in = ["heading", "vx", "vy", "vz"].into_iter().filter(|&name| names().any(|it| it == name));
        let mut header: Vec<String> = Vec::new();
        for name in ["x", "y", "z"].into_iter().take(model.program.space.extent.len()).chain(built_in).chain(names()) {
            if header.iter().all(|known| known != name) {
                header.push(name.to_owned());
            }
        }
        let particles = Table::create(&table, ["species"].into_iter().chain(header.iter().map(String::as_str)))?;
        Ok(Self { particles, header, arrays, ledger: Ledger::of(&folder), _made: made })
    }

    /// Writes the present state. No file is replaced until all of them are whole. The arrays of an earlier dump
    /// are removed, unless they have been renamed or changed since.
    pub fn write(mut self, simulation: &mut Simulation) -> Result<(), Error> {
        let model = simulation.scenario.model.clone();
        for kind in &model.kinds {
            let particles = simulation.particles_of(kind)?;
            let columns: Vec<Option<&[f64]>> = self.header.iter().map(|name| particles.column(name)).collect();
            for lane in 0..particles.columns[0].1.len() {
                self.particles.row(&kind.name, columns.iter().map(|column| column.map(|values| values[lane])))?;
                simulation.engine.monitor.report(simulation.steps)?;
            }
        }
        let mut files = vec![self.particles.finish()?];
        for (at, path) in self.arrays.iter().enumerate() {
            let grid = simulation.substrate(at)?;
            let mut file = StagedFile::create(path)?;
            let shape = &[grid.height, grid.width, grid.components][..if grid.components == 1 { 2 } else { 3 }];
            let written = write_npy(&mut file, shape, &grid.values).and_then(|()| std::io::Write::flush(&mut file));
            written.map_err(|error| OutputError::io(file.path(), error))?;
            files.push(file);
        }
        files.into_iter().try_for_each(|file| file.commit(Existing::Replace))?;
        Ok(self.ledger.replace(&self.arrays)?)
    }
}
