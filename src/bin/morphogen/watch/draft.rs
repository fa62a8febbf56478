//! The scenario as it is being worked on: the text of its file, and the sliders and the seed on top of that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use morphogen::{Error, Param, Recipe, Scenario, Settings, Source};

#[derive(Clone)]
pub struct Draft {
    pub source: Source,
    /// All but the params.
    pub settings: Settings,
    /// The expression for each param that `--set` or a slider has moved.
    pub moved: BTreeMap<String, String>,
    /// The params as the file has them.
    pub written: Vec<Param>,
    pub written_seed: Option<u64>,
}

impl Draft {
    pub fn open(path: &Path, mut settings: Settings) -> Result<Self, Error> {
        let given = std::mem::take(&mut settings.params);
        let moved = given.iter().filter_map(|it| it.split_once('=')).map(|(name, to)| (name.trim().into(), to.into()));
        Ok(Self {
            source: Source::read(path)?,
            settings,
            moved: moved.collect(),
            written: Vec::new(),
            written_seed: None,
        })
    }

    /// The file, and whatever may be the name of a file that it reads. Those are wanted even if it has faults.
    pub fn files(&self) -> Vec<PathBuf> {
        let (path, texts) = (self.source.path(), self.moved.values().map(String::as_str).chain([self.source.text()]));
        let named = texts.flat_map(Recipe::files_named_in).map(|name| path.parent().unwrap_or(path).join(name));
        named.chain([path.to_owned()]).collect()
    }

    fn params(&self) -> Vec<String> {
        self.moved.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }

    pub fn compile(&self) -> Result<Scenario, Error> {
        self.source.compile(&Settings { params: self.params(), ..self.settings.clone() })
    }

    /// Compiles a new text or seed. Where the text has changed a param or the seed, the text wins over the page.
    pub fn compile_afresh(&mut self, is_edited: bool) -> Result<Scenario, Error> {
        // It may need an override, such as the path of a file that exists.
        let Ok(mut plain) = self.source.compile(&Settings { seed: None, ..self.settings.clone() }) else {
            return self.compile();
        };
        if self.written_seed.replace(plain.seed()).is_some_and(|seed| seed != plain.seed()) {
            self.settings.seed = None;
        }
        if self.settings.seed.is_some() {
            plain = plain.with(&self.settings)?;
        }
        let before = std::mem::replace(&mut self.written, plain.params().to_vec());
        let value = |params: &[Param], name: &str| params.iter().find(|it| it.name == name).map(|it| it.value.clone());
        if is_edited && !before.is_empty() {
            self.moved.retain(|name, _| value(&before, name) == value(&self.written, name));
        }
        if self.moved.is_empty() { Ok(plain) } else { self.compile() }
    }

    /// Writes the moved params into the file, unless that has changed since it was read.
    pub fn write_back(&self) -> Result<(), Error> {
        self.source.write_params(&self.params())
    }
}
