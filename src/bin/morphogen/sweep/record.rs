//! What is kept of each run.

use std::collections::BTreeMap;

use morphogen::Statistics;
use serde::{Deserialize, Serialize};

/// A record in any other format counts as missing, so its run is done again.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The version of the format.
    pub morphogen_run: u32,
    pub fingerprint: String,
    /// Unknown if the scenario did not compile, as are `values`.
    pub seed: Option<u64>,
    /// What each varied param came to.
    pub values: BTreeMap<String, String>,
    /// The results, or why there are none.
    pub outcome: Result<Results, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub digest: String,
    /// The counts and then the measures.
    pub columns: Vec<String>,
    /// How many of the columns are counts.
    pub counts: usize,
    /// Some moments of the run, with the columns that are plotted, and then its end, with all.
    pub moments: Vec<Moment>,
    pub clip: Option<ClipFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moment {
    pub step: u32,
    /// In the order of the columns. JSON has no number for those that are not finite, which are `None`.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClipFile {
    pub name: String,
    pub bytes: u64,
    pub size: [u32; 2],
}

impl Moment {
    pub fn of(statistics: &Statistics, columns: usize) -> Self {
        let values = statistics.columns().take(columns).map(|(_, value)| value.is_finite().then_some(value));
        Self { step: statistics.step, values: values.collect() }
    }
}

impl Results {
    pub fn end(&self) -> &Moment {
        self.moments.last().expect("a sound record has one")
    }
}

impl Record {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let record: Self = serde_json::from_slice(bytes).ok()?;
        let is_hash = record.fingerprint.len() == 16 && record.fingerprint.chars().all(|it| it.is_ascii_hexdigit());
        // Files are removed on a record's word, so a damaged one must not be able to name any but its own.
        let is_own = |clip: &ClipFile| clip.name.contains(&record.fingerprint) && !clip.name.contains(['/', '\\', ':']);
        let is_sound = record.results().is_none_or(|it| {
            let has_end = it.moments.last().is_some_and(|end| end.values.len() == it.columns.len());
            has_end && it.clip.as_ref().is_none_or(is_own)
        });
        (record.morphogen_run == VERSION && is_hash && is_sound).then_some(record)
    }

    pub fn results(&self) -> Option<&Results> {
        self.outcome.as_ref().ok()
    }

    pub fn clip(&self) -> Option<&ClipFile> {
        self.results()?.clip.as_ref()
    }
}
