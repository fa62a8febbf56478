//! A run saved to a file, from which any back end goes on with the same bits.
//!
//! The file is [`OPENING`], the version and a line feed; a line of JSON; a checksum; the arrays whose lengths the JSON
//! gives, as little-endian words; and a checksum. Each checksum is the XXH3-64 of all the bytes before it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::snapshot::{Array, Snapshot};
use super::{Engine, Simulation};
use crate::ir::machine::require_memory;
use crate::lower::MAX_STEPS;
use crate::model::{Binds, Holds, Model, Origin};
use crate::output::{Existing, OutputError, StagedFile, describe};
use crate::{Error, Scenario, Settings};

const OPENING: &str = "morphogen checkpoint ";
const VERSION: u32 = 1;
/// Room for the most species with the most variables.
const MOST_HEADER: u64 = 64 << 20;
const DAMAGED: &str = "it is damaged: its checksum does not match";

#[derive(Serialize, Deserialize)]
struct Header {
    release: String,
    settings: Settings,
    state: Snapshot,
}

/// A saved run that has been read and found whole.
pub struct Checkpoint {
    path: PathBuf,
    settings: Settings,
    state: Snapshot,
}

/// A checkpoint in the making. It is opened before the run, so that a bad path costs no time.
pub struct CheckpointFile(StagedFile);

impl CheckpointFile {
    /// Checks that `path` can be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(StagedFile::create(path.as_ref())?))
    }

    /// Saves the present state, and moves the file into place.
    pub fn write(mut self, simulation: &mut Simulation) -> Result<(), Error> {
        let (release, settings) = (env!("CARGO_PKG_VERSION").into(), simulation.scenario.settings().clone());
        let header = Header { release, settings, state: simulation.snapshot()? };
        encode(header, &mut self.0).map_err(|error| OutputError::io(self.0.path(), error))?;
        Ok(self.0.commit(Existing::Replace)?)
    }
}

fn encode(mut header: Header, out: &mut impl Write) -> io::Result<()> {
    let (mut hasher, text) = (Xxh3Default::new(), format!("{OPENING}{VERSION}\n{}\n", serde_json::to_string(&header)?));
    let mut put = |bytes: &[u8], hasher: &mut Xxh3Default| out.write_all(bytes).map(|()| hasher.update(bytes));
    put(text.as_bytes(), &mut hasher)?;
    put(&hasher.digest().to_le_bytes(), &mut hasher)?;
    for Array { words, .. } in header.state.arrays() {
        words.iter_mut().for_each(|word| *word = word.to_le());
        put(bytemuck::cast_slice(words), &mut hasher)?;
    }
    put(&hasher.digest().to_le_bytes(), &mut hasher)
}

/// Reads a file and keeps the checksum of what it has read.
struct Reader {
    file: BufReader<File>,
    hasher: Xxh3Default,
}

impl Reader {
    fn line(&mut self, most: u64) -> Result<Vec<u8>, String> {
        let mut line = Vec::new();
        (&mut self.file).take(most).read_until(b'\n', &mut line).map_err(|error| describe(&error))?;
        self.hasher.update(&line);
        Ok(line)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), String> {
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => "it is cut short".into(),
            _ => describe(&error),
        })?;
        self.hasher.update(bytes);
        Ok(())
    }

    fn check(&mut self) -> Result<(), String> {
        let (expected, mut found) = (self.hasher.digest(), [0; 8]);
        self.fill(&mut found)?;
        if u64::from_le_bytes(found) == expected { Ok(()) } else { Err(DAMAGED.into()) }
    }

    fn decode(mut self) -> Result<Header, String> {
        let first = String::from_utf8_lossy(&self.line(64)?).into_owned();
        match first.strip_prefix(OPENING).and_then(|version| version.strip_suffix('\n')?.parse().ok()) {
            Some(VERSION) => {}
            Some(other) => return Err(format!("it is stored in format {other}, which needs a later Morphogen")),
            None if format!("{OPENING}{VERSION}").starts_with(&first) => return Err("it is cut short".into()),
            None if first.starts_with(OPENING) => return Err("it is damaged, perhaps by being copied as text".into()),
            None => return Err("it is not a checkpoint; `--save` writes one".into()),
        }
        let text = self.line(MOST_HEADER)?;
        self.check()?;
        let mut header: Header = serde_json::from_slice(&text).map_err(|error| format!("it is damaged: {error}"))?;
        let bytes = header.state.arrays().fold(0, |sum: u64, it| sum.saturating_add(it.length.saturating_mul(4)));
        let expected = bytes.saturating_add((first.len() + text.len() + 16) as u64);
        if let Some(found) = self.file.get_ref().metadata().ok().filter(|it| it.is_file() && it.len() != expected) {
            let fault = if found.len() < expected { "cut short" } else { "damaged" };
            return Err(format!("it is {fault}: it has {} bytes, and should have {expected}", found.len()));
        }
        require_memory(bytes).map_err(|error| error.0)?;
        for Array { length, words } in header.state.arrays() {
            *words = vec![0; *length as usize];
            self.fill(bytemuck::cast_slice_mut(words))?;
            words.iter_mut().for_each(|word| *word = u32::from_le(*word));
        }
        self.check().map(|()| header)
    }
}

impl Checkpoint {
    /// Reads a file that [`CheckpointFile`] wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let file = File::open(&path).map_err(|error| describe(&error));
        match file.and_then(|file| Reader { file: BufReader::new(file), hasher: Xxh3Default::new() }.decode()) {
            Ok(Header { settings, state, .. }) => Ok(Self { path, settings, state }),
            Err(cause) => Err(Error::Read { path, cause }),
        }
    }

    /// The steps that the run had completed.
    pub fn steps(&self) -> u32 {
        self.state.steps
    }

    /// `given`, and for whatever that leaves open, the seed and the overrides of the saved run. The depth and the most
    /// bytes are not among those, since they go with an output.
    pub fn settings(&self, given: Settings) -> Settings {
        let Settings { mut params, seed, frames, every, skip, fps, size, orbit, .. } = self.settings.clone();
        let name = |set: &str| set.split('=').next().map(|name| name.trim().to_owned());
        params.retain(|saved| given.params.iter().all(|it| name(it) != name(saved)));
        Settings {
            params: [params, given.params].concat(),
            seed: given.seed.or(seed),
            frames: given.frames.or(frames),
            every: given.every.or(every),
            skip: given.skip.or(skip),
            fps: given.fps.or(fps),
            size: given.size.or(size),
            orbit: if given.orbit == [0.0; 2] { orbit } else { given.orbit },
            deep: given.deep,
            max_bytes: given.max_bytes,
        }
    }

    /// How many frames of `scenario`'s animation were rendered before the run was saved. `None` if it was not being
    /// rendered, or with another `skip` or `every`.
    pub fn frames(&self, scenario: &Scenario) -> Option<u32> {
        self.state.cue.filter(|cue| cue.continues(scenario.model.picture.timing, self.steps())).map(|cue| cue.frames)
    }

    /// The step of the last statistics that the run gave, and their fingerprint.
    pub(super) fn last_row(&self) -> Option<(u32, u64)> {
        self.state.last_row
    }

    /// A starting value that `scenario` gives differently from the saved run. It can only affect the newborn.
    pub fn changed_start(&self, scenario: &Scenario) -> Option<String> {
        let origins = self.state.origins.iter().filter(|it| it.part != "seed").cloned().collect::<Vec<_>>();
        Origin::changed(&origins, &scenario.model.origins, Binds::Start).map(Origin::to_string)
    }

    /// Why the state does not fit `model`, if it does not.
    fn mismatch(&self, model: &Model) -> Option<String> {
        let (saved, wanted) = (&self.state.origins, &model.origins);
        let only_in = |these: &[Origin], those: &[Origin]| {
            let origin = these.iter().find(|origin| !those.iter().any(|other| other.is_like(origin)))?;
            Some(if those.iter().any(|it| it.owner == origin.owner) {
                origin.to_string()
            } else {
                origin.owner.clone()
            })
        };
        (only_in(saved, wanted).map(|it| format!("it holds {it}, which this scenario lacks")))
            .or_else(|| only_in(wanted, saved).map(|it| format!("it lacks {it}")))
            .or_else(|| Origin::changed(saved, wanted, Binds::State).map(|it| format!("{it} was different")))
            .or_else(|| self.state.lacks(model))
            .or_else(|| self.state.cue?.broken_loop(&model.picture, self.steps()))
            .or_else(|| (!self.is_sound(model)).then(|| "it holds values that no run could reach".into()))
    }

    /// Kernels take these things for granted, and a checksum does not vouch for the program that wrote the file.
    fn is_sound(&self, model: &Model) -> bool {
        let (state, is_finite) = (&self.state, |word: &u32| f32::from_bits(*word).is_finite());
        let crowds = model.kinds.iter().all(|kind| {
            let Some(crowd) = state.crowd(&kind.name) else { return false };
            let fits = |name: &str, holds: Holds| match (crowd.columns.get(name), holds) {
                (None, Holds::Coordinate(_)) => false,
                (None, _) | (_, Holds::Anything) => true,
                (Some(it), Holds::Coordinate(extent)) => it.words.iter().all(|&word| word < extent),
                (Some(it), Holds::Heading) => it.words.iter().all(|&it| (0.0..=360.0).contains(&f32::from_bits(it))),
                (Some(it), Holds::Float) => it.words.iter().all(is_finite),
                (Some(it), Holds::Truth) => it.words.iter().all(|word| [0, u32::MAX].contains(word)),
            };
            crowd.columns.values().all(|column| column.words.len() == crowd.len())
                && model.columns_of(kind).iter().all(|column| fits(&column.name, column.holds))
        });
        let grids = model.substrates.iter().all(|substrate| {
            let fits = |grid: &Array| grid.words.len() == model.cells.cells() && grid.words.iter().all(is_finite);
            state
                .substrates
                .get(&substrate.name)
                .is_some_and(|it| it.len() == substrate.grids.len() && it.iter().all(fits))
        });
        crowds && grids && state.steps <= MAX_STEPS
    }
}

impl Simulation {
    /// Goes on from a checkpoint. `scenario` may have other rules, but must have the same world, counts, species,
    /// substrates and variables. Compile it with [`Checkpoint::settings`] to keep the run's seed and overrides.
    ///
    /// If [`Checkpoint::frames`] is known, the next [`render`](Self::render) goes on from that frame.
    pub fn resume(scenario: &Scenario, engine: &Engine, checkpoint: &Checkpoint) -> Result<Self, Error> {
        if let Some(cause) = checkpoint.mismatch(&scenario.model) {
            return Err(Error::Engine(format!("cannot resume from {}: {cause}", checkpoint.path.display())));
        }
        let mut simulation = Self::new(&checkpoint.state.fitted(scenario)?, engine)?;
        simulation.restore(&checkpoint.state)?;
        simulation.is_resumed = true;
        Ok(simulation)
    }
}
