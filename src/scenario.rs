//! From the text of a `.rd` file to something that can be run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Problem, Sources};
use crate::lower::{self, Overrides};
use crate::model::Model;
use crate::output::Clip;
use crate::syntax::ast::Name;
use crate::{Constant, Error, Param, Recipe, syntax};

/// Lowering recurses as deep as definitions nest, which is more than a caller's thread may have room for.
const LOWERING_STACK: usize = 256 << 20;

/// Values to use in place of a scenario's own.
// Pictures and checkpoints hold these fields under these names, so none can be renamed.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Each is `name=value`, where the value is an `.rd` expression. Of two with one name, the later holds.
    #[serde(rename = "set")]
    pub params: Vec<String>,
    /// Replaces the world's `seed:`.
    pub seed: Option<u64>,
    /// Replaces the `frames:` of the `render` block.
    pub frames: Option<u32>,
    /// Replaces its `every:`.
    pub every: Option<u32>,
    /// Replaces its `skip:`.
    pub skip: Option<u32>,
    /// Replaces its `fps:`.
    pub fps: Option<f64>,
    /// Replaces its `size:`, as width and height.
    pub size: Option<[u32; 2]>,
    /// Degrees to add to the yaw and the pitch of its camera. A two-dimensional scenario has none, and ignores this.
    pub orbit: [f64; 2],
    /// Asks for frames with 16 bits a channel.
    pub deep: bool,
    /// The most bytes that a GIF or a video of it may take.
    pub max_bytes: Option<u64>,
}

/// A checked and compiled scenario. Clones are cheap.
#[derive(Clone)]
pub struct Scenario {
    pub(crate) model: Arc<Model>,
    pub(crate) sources: Arc<Sources>,
    warnings: Arc<[Diagnostic]>,
    recipe: Arc<Recipe>,
    /// The path, the text and the settings that it was compiled from, with the seed filled in.
    given: Arc<(PathBuf, String, Settings)>,
}

impl Scenario {
    /// Reads and compiles a file.
    pub fn load(path: impl AsRef<Path>, settings: &Settings) -> Result<Self, Error> {
        crate::Source::read(path)?.compile(settings)
    }

    /// Compiles the text of a scenario. Paths in it are relative to the current folder.
    pub fn parse(text: &str, settings: &Settings) -> Result<Self, Error> {
        Self::compile(Path::new("scenario"), text, settings)
    }

    /// Compiles `text` as if it stood in the file at `path`, which need not exist: an unsaved edit, say.
    pub fn compile(path: &Path, text: &str, settings: &Settings) -> Result<Self, Error> {
        Self::lowered(path, text, settings, false)
    }

    /// The same scenario, for a population that its own rules could not have reached.
    pub(crate) fn recounting(&self) -> Result<Self, Error> {
        Self::lowered(&self.given.0, &self.given.1, &self.given.2, true)
    }

    fn lowered(path: &Path, text: &str, settings: &Settings, recounts: bool) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let parsed = syntax::parse_file(text, sources.add(&path.display().to_string(), text).start);
        let mut problems = Vec::new();
        let folder = path.parent().unwrap_or(path).to_owned();
        let overrides = Overrides { folder, recounts, ..settings.overrides(&mut sources, &mut problems) };
        let declarations = parsed.unwrap_or_else(|faults| {
            problems.extend(faults);
            Vec::new()
        });
        if !problems.is_empty() {
            return Err(Error::Scenario(sources.bind(problems)));
        }
        let (model, problems) = std::thread::scope(|scope| {
            let lower = || lower::lower(&declarations, &sources, &overrides);
            let thread = std::thread::Builder::new().stack_size(LOWERING_STACK).spawn_scoped(scope, lower);
            let thread = thread.map_err(|error| Error::Engine(format!("cannot start a thread: {error}")))?;
            Ok::<_, Error>(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        let diagnostics = sources.bind(problems);
        match model {
            Some(model) => {
                let orbit = if model.program.space.axes() > 2 { settings.orbit } else { [0.0; 2] };
                let settings = Settings { seed: Some(model.seed), orbit, ..settings.clone() };
                let is_read = |name: &str| model.inputs.contains(&overrides.folder.join(name));
                let recipe = Arc::new(Recipe::new(text, settings.clone(), is_read));
                let (given, warnings) = (Arc::new((path.to_owned(), text.to_owned(), settings)), diagnostics.into());
                Ok(Self { model: Arc::new(model), sources: Arc::new(sources), warnings, recipe, given })
            }
            None => Err(Error::Scenario(diagnostics)),
        }
    }

    /// The same text under other settings.
    pub fn with(&self, settings: &Settings) -> Result<Self, Error> {
        Self::compile(&self.given.0, &self.given.1, settings)
    }

    /// The text that it was compiled from.
    pub fn source(&self) -> &str {
        &self.given.1
    }

    /// The settings that it was compiled with, and its seed.
    pub fn settings(&self) -> &Settings {
        &self.given.2
    }

    /// Its params, in the order of the file.
    pub fn params(&self) -> &[Param] {
        &self.model.params
    }

    /// Whether a param takes whole numbers only, as a count or the size of a family does. Finding out may take two compilations.
    pub fn needs_whole(&self, name: &str) -> bool {
        let value = self.params().iter().find(|it| it.name == name).map(|it| &it.value);
        let Some(Constant::Number(number)) = value else { return false };
        let counts = |scenario: &Self| scenario.model.kinds.iter().map(|kind| kind.starting).collect::<Vec<_>>();
        let counts_at = |offset: f64| {
            let mut settings = self.settings().clone();
            settings.params.push(format!("{name}={}", number + offset));
            self.with(&settings).ok().map(|scenario| counts(&scenario))
        };
        number.fract() == 0.0
            && match counts_at(0.25) {
                // One side may be refused for its size, as a chance above 1 is.
                None => counts_at(-0.25).is_none(),
                // A species rounds its count.
                Some(near) => near == counts(self) && counts_at(1.0).is_some_and(|next| next != near),
            }
    }

    /// What is legal but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The other files that it read, such as tables of particles.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.model.inputs
    }

    /// The seed that its random draws follow from.
    pub fn seed(&self) -> u64 {
        self.model.seed
    }

    /// The frames a second of its animation.
    pub fn fps(&self) -> f64 {
        self.model.picture.fps
    }

    /// How many axes its world has: 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.model.program.space.axes()
    }

    /// The size and length of its animation.
    pub fn clip(&self) -> Clip {
        let picture = &self.model.picture;
        let (width, height) = (picture.shape.width, picture.shape.height);
        Clip {
            width,
            height,
            frames: picture.timing.frames,
            first: 0,
            fps: picture.fps,
            background: [0, 1, 2].map(|channel| picture.background[channel]),
            is_transparent: picture.background[3] < 255,
            is_deep: picture.pixels.len() > 1,
            max_bytes: self.recipe.settings.max_bytes,
            recipe: Some(self.recipe.to_text()),
        }
    }

    /// The steps that lead up to its last frame.
    pub fn rendered_steps(&self) -> u64 {
        self.steps_before(self.model.picture.timing.frames - 1)
    }

    /// The steps that lead up to a frame, counting from 0.
    pub fn steps_before(&self, frame: u32) -> u64 {
        self.model.picture.timing.steps_before(frame)
    }
}

impl Settings {
    fn overrides(&self, sources: &mut Sources, problems: &mut Vec<Problem>) -> Overrides {
        let mut params = Vec::new();
        for text in &self.params {
            let whole = sources.add("--set", text);
            let Some((name, value)) = text.split_once('=') else {
                problems.push(Problem::error(whole, "this setting has no value").help("write `name=value`"));
                continue;
            };
            let span = crate::diagnostic::Span { end: whole.start + name.len(), ..whole };
            match syntax::parse_expression(value, span.end + 1) {
                Ok(value) => params.push((Name { text: name.trim().to_owned(), span }, value)),
                Err(faults) => problems.extend(faults),
            }
        }
        let limits = [
            (self.frames == Some(0), "the number of frames must be at least 1".to_owned()),
            (self.every == Some(0), "the steps per frame must be at least 1".to_owned()),
            (self.fps.is_some_and(|fps| !lower::FPS.contains(&fps)), lower::fps_rule()),
            (self.orbit.iter().any(|&degrees| !(degrees as f32).is_finite()), "the orbit must be finite".to_owned()),
            (
                self.size.is_some_and(|size| size.iter().any(|side| !(1..=lower::MAX_SIDE).contains(side))),
                format!("each side of the picture must be from 1 to {} pixels", lower::MAX_SIDE),
            ),
        ];
        problems.extend(limits.into_iter().filter(|(broken, _)| *broken).map(|(_, rule)| Problem::general(rule)));
        let Self { seed, frames, every, skip, fps, size, orbit, deep, .. } = *self;
        Overrides { params, seed, frames, every, skip, fps, size, orbit, deep, ..Overrides::default() }
    }
}
