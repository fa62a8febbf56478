//! Rows of statistics come in; a PNG of line charts goes out.
//!
//! Each column is thinned into a `Trace` as it arrives. At the end the traces are sorted into panels by scale, and
//! each `Panel` is drawn by itself.

mod axis;
pub(super) mod canvas;
mod means;
mod panel;
#[cfg(test)]
mod tests;
mod trace;

use std::io::{self, Write};
use std::path::Path;

use self::axis::Extent;
pub use self::means::{Curve, MeansChart};
use self::panel::{Panel, Style};
use self::trace::Trace;
use super::{Frame, OutputError, StagedFile, png};

/// Buckets for a line over time. Half are in use at the least, which is one for each column of pixels.
const TIME_BUCKETS: usize = 2048;
/// Buckets shared by the lines of a phase portrait, which wind and so need many more.
const PORTRAIT_BUCKETS: usize = 1 << 17;
/// Measures share a panel while each of them spans at least this much of it.
const LEAST_SHARE: f64 = 0.25;

/// A chart of counts and measures over time, or of some against another.
///
/// Memory is bounded however many rows are pushed, and every peak is kept.
pub struct Plot {
    file: StagedFile,
    x: Column,
    series: Vec<Series>,
}

struct Column {
    name: String,
    /// Its place among a row's values. The step has none.
    index: Option<usize>,
    is_count: bool,
}

struct Series {
    column: Column,
    trace: Trace,
    /// If the trace is of means, a place along it and the low and high ends of the spread there.
    spread: Vec<[f64; 3]>,
}

impl Plot {
    /// Checks the request, and reserves `path`.
    ///
    /// `names` are the columns after `step`: first `counts` populations, then measures. The columns `y`, or all
    /// others if it is empty, are drawn against `x`, which is `step` by default.
    pub fn create(
        path: &Path,
        names: &[&str],
        counts: usize,
        x: Option<&str>,
        y: &[&str],
    ) -> Result<Self, OutputError> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(OutputError::PlotFormat { path: path.into() });
        }
        let column = |name: &str| match names.iter().position(|&known| known == name) {
            None if name != "step" => {
                Err(OutputError::UnknownColumn { path: path.into(), name: name.into(), choices: choices(name, names) })
            }
            index => Ok(Column { name: name.into(), index, is_count: index.is_some_and(|index| index < counts) }),
        };
        let x = column(x.unwrap_or("step"))?;
        let y = if y.is_empty() { names.iter().copied().filter(|&name| name != x.name).collect() } else { y.to_vec() };
        if y.is_empty() {
            return Err(OutputError::NothingToPlot { path: path.into(), x: x.name });
        }
        let buckets = if x.index.is_some() { TIME_BUCKETS.max(PORTRAIT_BUCKETS / y.len()) } else { TIME_BUCKETS };
        let mut series: Vec<Series> = Vec::new();
        for name in y {
            if series.iter().all(|series| series.column.name != name) {
                series.push(Series { column: column(name)?, trace: Trace::new(buckets), spread: Vec::new() });
            }
        }
        Ok(Self { file: StagedFile::create(path)?, x, series })
    }

    /// Adds a row, with a value for each of the names. One that is not finite leaves a gap in its line.
    pub fn push(&mut self, step: u32, values: &[f64]) {
        let value = |column: &Column| column.index.map_or(step.into(), |index| values[index]);
        let x = value(&self.x);
        for Series { column, trace, .. } in &mut self.series {
            trace.push([x, value(column)]);
        }
    }

    /// Draws the rows so far. The picture appears under its name once the file is committed.
    pub fn finish(mut self) -> Result<StagedFile, OutputError> {
        let written = self.draw().and_then(|frame| self.file.write_all(&png::plain(frame, png::Role::Still)?));
        written.and_then(|()| self.file.flush()).map_err(|error| OutputError::io(self.file.path(), error))?;
        Ok(self.file)
    }

    /// The series of each panel: all the counts, and then measures of like scale.
    fn groups(&self) -> Vec<Vec<&Series>> {
        let (counts, measures): (Vec<_>, Vec<_>) = self.series.iter().partition(|series| series.column.is_count);
        let mut groups: Vec<Vec<(&Series, Extent)>> = Vec::new();
        for series in measures {
            let extent = series.trace.extent(1);
            let fits = |group: &[(&Series, Extent)]| {
                let extents = || group.iter().map(|member| member.1).chain([extent]);
                let whole: Extent = extents().collect();
                extents().all(|part| part.radius() >= LEAST_SHARE * whole.radius())
            };
            match groups.iter_mut().find(|group| fits(group)) {
                Some(group) => group.push((series, extent)),
                None => groups.push(vec![(series, extent)]),
            }
        }
        let measures = groups.into_iter().map(|group| group.into_iter().map(|member| member.0).collect());
        [counts].into_iter().filter(|counts| !counts.is_empty()).chain(measures).collect()
    }

    /// Lays the panels out in a grid. Those over time are wide and stacked, so that their steps line up.
    fn draw(&self) -> io::Result<Frame> {
        let groups = self.groups();
        let (across, width, height) = match (self.x.index, groups.len()) {
            (None, 1) => (1, 1200, 640),
            (None, 2..=4) => (1, 1200, 340),
            (None, 5..=12) => (2, 800, 300),
            (None, _) => (3, 640, 280),
            (Some(_), 1) => (1, 860, 780),
            (Some(_), panels) => (if panels <= 4 { 2 } else { 3 }, 620, 540),
        };
        let x_extent = self.series.iter().map(|series| series.trace.extent(0)).collect();
        let style = if self.x.index.is_some() { Style::Portrait } else { Style::OverTime };
        let (mut pixels, mut first_color) = (Vec::new(), 0);
        for row in groups.chunks(across) {
            let mut tiles = Vec::new();
            for series in row {
                tiles.push(
                    Panel { x: &self.x, x_extent, series, first_color, style }
                        .draw(width, height)
                        .map_err(io::Error::other)?,
                );
                // Colours run on through the panels while they stay easy to tell apart.
                first_color += if self.series.len() <= panel::PALETTE.len() { series.len() } else { 0 };
            }
            append_row(&mut pixels, &tiles, width as usize, across);
        }
        let width = across as u32 * width as u32;
        Ok(Frame { width, height: (pixels.len() / width as usize) as u32, pixels, deep: Vec::new() })
    }
}

/// Adds tiles side by side below `pixels`. Legends differ in height, so the tiles are aligned by their feet.
fn append_row(pixels: &mut Vec<[u8; 4]>, tiles: &[Vec<[u8; 4]>], width: usize, across: usize) {
    let largest = tiles.iter().map(Vec::len).max().unwrap_or(0);
    pixels.resize(pixels.len() + across * largest, [255; 4]);
    for (at, tile) in tiles.iter().enumerate() {
        for (line, part) in pixels.rchunks_mut(across * width).zip(tile.rchunks(width)) {
            line[at * width..][..width].copy_from_slice(part);
        }
    }
}

/// The columns that `name` may have meant, nearest first.
fn choices(name: &str, names: &[&str]) -> String {
    const MOST: usize = 12;
    let mut known: Vec<_> = names.iter().chain(&["step"]).collect();
    known.sort_by_cached_key(|known| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()));
    let list = known.iter().take(MOST).map(|known| format!("`{known}`")).collect::<Vec<_>>().join(", ");
    if known.len() > MOST { format!("{list} and {} more", known.len() - MOST) } else { list }
}
