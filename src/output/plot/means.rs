//! Charts of the mean and the spread of several runs.

use std::io;

use rayon::prelude::*;

use super::panel::{Panel, Style};
use super::trace::Trace;
use super::{Column, Series, append_row};
use crate::output::{Frame, png};

/// Means of one quantity against another, each with its spread.
#[derive(Clone, Debug, PartialEq)]
pub struct MeansChart {
    /// The title of the horizontal axis.
    pub x: String,
    /// The title of the vertical axis.
    pub y: String,
    /// Whether each curve is a line in a band. Otherwise it is dots on bars.
    pub is_joined: bool,
    /// The legend names them, if there are several.
    pub curves: Vec<Curve>,
}

/// One colour of a [`MeansChart`].
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Its entry in the legend.
    pub name: String,
    /// Each is a place along the horizontal axis, the mean there, and how far the spread reaches to either side.
    pub points: Vec<[f64; 3]>,
}

impl MeansChart {
    /// A PNG of charts, in rows of `across`. Points that are not finite are left out.
    pub fn png(charts: &[Self], across: usize) -> io::Result<Vec<u8>> {
        let across = across.clamp(1, charts.len().max(1));
        let (width, height) = if across == 1 { (1000, 380) } else { (680, 360) };
        let tiles = charts.par_iter().map(|chart| chart.draw(width, height)).collect::<io::Result<Vec<_>>>()?;
        let mut pixels = Vec::new();
        tiles.chunks(across).for_each(|row| append_row(&mut pixels, row, width as usize, across));
        let width = across as u32 * width as u32;
        let frame = Frame { width, height: (pixels.len() / width as usize) as u32, pixels, deep: Vec::new() };
        png::plain(frame, png::Role::Proof)
    }

    fn draw(&self, width: i32, height: i32) -> io::Result<Vec<[u8; 4]>> {
        let column = |name: &str| Column { name: name.into(), index: Some(0), is_count: false };
        let mut all = Vec::new();
        for Curve { name, points } in &self.curves {
            let mut points = points.clone();
            points.retain(|[x, mean, reach]| x.is_finite() && (mean.abs() + reach).is_finite());
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let mut trace = Trace::new(points.len());
            points.iter().for_each(|&[x, mean, _]| trace.push([x, mean]));
            let spread = points.iter().map(|&[x, mean, reach]| [x, mean - reach, mean + reach]).collect();
            all.push(Series { column: column(name), trace, spread });
        }
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let is_count = all.iter().flat_map(|series| &series.spread).all(|point| point[0].fract() == 0.0);
        let panel = Panel {
            x: &Column { is_count, ..column(&self.x) },
            x_extent: all.iter().map(|series| series.trace.extent(0)).collect(),
            series: &all.iter().collect::<Vec<_>>(),
            first_color: 0,
            style: Style::Means { title: &self.y, is_joined: self.is_joined },
        };
        panel.draw(width, height).map_err(io::Error::other)
    }
}
