//! One chart with its legend above it. Sizes of panels are in pixels, and other lengths in samples.

use plotters::coord::CoordTranslate;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Extent};
use super::canvas::{Canvas, Point, SCALE};
use super::{Column, Series};
use crate::output::lettering;

const MARGIN: i32 = 16 * SCALE;
/// The least room for the vertical axis. It is enough for most, so stacked panels line up.
const GUTTER: i32 = 96 * SCALE;
const LEGEND_LINE: i32 = 24 * SCALE;
/// Plotters sets text this much too high in our font.
const TEXT_DROP: i32 = 5 * SCALE / 2;
const SWATCH: i32 = 26 * SCALE;
const MOST_LEGEND_ENTRIES: usize = 120;
const MOST_LETTERS: usize = 32;
/// A line through more means than this does not mark them.
const MOST_DOTS: usize = 24;
const INK: RGBColor = RGBColor(40, 44, 52);
const RULE: RGBColor = RGBColor(130, 135, 144);
const GRID: RGBColor = RGBColor(230, 232, 236);

/// The first colours. Neighbours differ in lightness as well as hue, for readers who confuse red and green.
pub const PALETTE: [u32; 10] =
    [0x2468b4, 0xf07f13, 0x1a9e77, 0xd1303f, 0x8e5fc4, 0x8c5a3c, 0xe877b9, 0x5f6670, 0xb3b01e, 0x2cb8d6];

type Drawn<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Series that share a vertical axis.
pub struct Panel<'a> {
    pub x: &'a Column,
    pub x_extent: Extent,
    pub series: &'a [&'a Series],
    pub first_color: usize,
    pub style: Style<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style<'a> {
    OverTime,
    /// Lines that wind, each from a mark at its start.
    Portrait,
    /// Means of the quantity with this title, with their spread: in bands along lines, or else in bars through dots.
    Means {
        title: &'a str,
        is_joined: bool,
    },
}

/// A line of the legend, and where it starts.
struct Entry {
    at: Point,
    key: Key,
    text: String,
}

enum Key {
    Line(RGBColor),
    Start,
    None,
}

impl Panel<'_> {
    /// Rows of `width` pixels: `height` for the chart, and as many more as the legend needs.
    pub fn draw(&self, width: i32, height: i32) -> Drawn<Vec<[u8; 4]>> {
        let legend = self.legend(width * SCALE);
        let legend_height = legend.last().map_or(0, |entry| entry.at.1);
        let mut canvas = Canvas::new(width * SCALE, height * SCALE + legend_height);
        legend.iter().try_for_each(|entry| entry.draw(&mut canvas))?;
        let place = self.axes(&mut canvas, legend_height, width, height)?;
        match self.style {
            Style::Means { is_joined, .. } => self.means(&mut canvas, is_joined, place),
            _ => self.lines(&mut canvas, place),
        }
        Ok(canvas.shrink())
    }

    fn is_portrait(&self) -> bool {
        self.style == Style::Portrait
    }

    fn color(&self, series: usize) -> RGBColor {
        let number = self.first_color + series;
        match PALETTE.get(number).map(|color| color.to_be_bytes()) {
            Some([_, red, green, blue]) => RGBColor(red, green, blue),
            // Steps of the golden angle never repeat a hue.
            None => {
                let (red, green, blue) =
                    HSLColor((number as f64 * 0.381966).fract(), 0.65, [0.3, 0.42, 0.55, 0.68][number % 4]).rgb();
                RGBColor(red, green, blue)
            }
        }
    }

    /// Sets the entries in columns. A lone series needs none, since its axis names it.
    fn legend(&self, width: i32) -> Vec<Entry> {
        let named = if self.series.len() == 1 { 0 } else { self.series.len().min(MOST_LEGEND_ENTRIES) };
        let mut entries: Vec<_> =
            (0..named).map(|at| (Key::Line(self.color(at)), title(&self.series[at].column.name))).collect();
        if self.series.len() > MOST_LEGEND_ENTRIES {
            entries.push((Key::None, format!("{} more", self.series.len() - named)));
        }
        if self.is_portrait() {
            entries.push((Key::Start, "start".into()));
        }
        let pitch = SWATCH + MARGIN * 3 / 2 + entries.iter().map(|entry| text_width(&entry.1)).max().unwrap_or(0);
        let across = ((width - GUTTER - MARGIN) / pitch).max(1);
        let place = |at: i32| (MARGIN + GUTTER + at % across * pitch, (at / across + 1) * LEGEND_LINE);
        entries.into_iter().zip(0..).map(|((key, text), at)| Entry { at: place(at), key, text }).collect()
    }

    /// Draws the axes and the grid below `top`, and returns where on the canvas a point belongs.
    fn axes(
        &self,
        canvas: &mut Canvas,
        top: i32,
        width: i32,
        height: i32,
    ) -> Drawn<impl Fn(&[f64; 2]) -> Point + use<>> {
        let first = &self.series[0].column;
        let whole = |column: &Column| column.is_count || column.index.is_none();
        // A population over time is judged by its distance from extinction.
        let zero = (first.is_count && !self.is_portrait()).then_some(Extent::at(0.0));
        let spreads = self.series.iter().flat_map(|series| &series.spread).flat_map(|&[_, low, high]| [low, high]);
        let traces = self.series.iter().map(|series| series.trace.extent(1));
        let y_extent = traces.chain(spreads.map(Extent::at)).chain(zero).collect();
        let margin = if self.style == Style::OverTime { 0.0 } else { 0.04 };
        let x = Axis::new(self.x_extent, margin, width / 140, whole(self.x));
        let y = Axis::new(y_extent, 0.04, height / 64, whole(first));
        let y_title = match (self.style, self.series) {
            (Style::Means { title: quantity, .. }, _) => title(quantity),
            (_, [_]) => title(&first.name),
            _ => (if first.is_count { "count" } else { "value" }).into(),
        };

        let widest = y.ticks().map(|tick| text_width(&y.label(tick))).max().unwrap_or(0);
        let area = canvas.area();
        let mut chart = ChartBuilder::on(&area)
            .margin(MARGIN)
            .margin_top(top + MARGIN)
            .margin_right(MARGIN * 5 / 2)
            .x_label_area_size(48 * SCALE)
            .y_label_area_size(GUTTER.max(widest + 2 * MARGIN))
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(SCALE as u32))
            .axis_style(RULE.stroke_width(SCALE as u32))
            .set_all_tick_mark_size(4 * SCALE)
            .label_style(font())
            .y_label_offset(TEXT_DROP)
            .x_desc(title(&self.x.name))
            .y_desc(y_title)
            .draw()?;
        let grid = chart.as_coord_spec().clone();
        Ok(move |&[a, b]: &[f64; 2]| grid.translate(&(x.coordinate(a), y.coordinate(b))))
    }

    fn lines(&self, canvas: &mut Canvas, place: impl Fn(&[f64; 2]) -> Point) {
        let radius = SCALE as f32 * if self.series.len() > PALETTE.len() || self.is_portrait() { 0.75 } else { 1.1 };
        let mut starts = Vec::new();
        for (at, series) in self.series.iter().enumerate() {
            let (color, stretches) = (self.color(at), series.trace.stretches());
            for stretch in &stretches {
                let mut points: Vec<_> = stretch.iter().map(&place).collect();
                points.dedup();
                // A lone point has to be larger to be seen.
                canvas.stroke(&points, if points.len() == 1 { 3.0 * radius } else { radius }, color);
            }
            starts.extend(stretches.first().filter(|_| self.is_portrait()).map(|first| (place(&first[0]), color)));
        }
        starts.into_iter().for_each(|(at, color)| mark_start(canvas, at, color));
    }

    fn means(&self, canvas: &mut Canvas, is_joined: bool, place: impl Fn(&[f64; 2]) -> Point) {
        let scale = SCALE as f32;
        for (at, series) in self.series.iter().enumerate() {
            let bars: Vec<_> =
                series.spread.iter().map(|&[x, low, high]| [[x, high], [x, low]].map(|it| place(&it))).collect();
            if is_joined && bars.len() > 1 {
                canvas.shade(&bars, self.color(at), 0.25 / (self.series.len() as f32).powf(0.4));
            } else {
                bars.iter().for_each(|bar| canvas.stroke(bar, 0.5 * scale, self.color(at)));
            }
        }
        if is_joined {
            self.lines(canvas, &place);
        }
        for (at, series) in self.series.iter().enumerate().filter(|it| !is_joined || it.1.spread.len() <= MOST_DOTS) {
            let means = series.trace.stretches().concat();
            means.iter().for_each(|mean| canvas.stroke(&[place(mean)], 3.0 * scale, self.color(at)));
        }
    }
}

impl Entry {
    fn draw(&self, canvas: &mut Canvas) -> Drawn<()> {
        let (x, y) = self.at;
        match self.key {
            Key::Line(color) => canvas.stroke(&[(x, y), (x + SWATCH - 8 * SCALE, y)], 2.0 * SCALE as f32, color),
            Key::Start => mark_start(canvas, (x + SWATCH / 2, y), INK),
            Key::None => {}
        }
        let style = font().pos(Pos::new(HPos::Left, VPos::Center));
        Ok(canvas.area().draw_text(&self.text, &style, (x + SWATCH, y + TEXT_DROP))?)
    }
}

fn mark_start(canvas: &mut Canvas, at: Point, color: RGBColor) {
    for (radius, color) in [(8, WHITE), (6, color), (3, WHITE)] {
        canvas.stroke(&[at], (radius * SCALE) as f32, color);
    }
}

fn font() -> TextStyle<'static> {
    lettering::font(17 * SCALE, INK)
}

fn text_width(text: &str) -> i32 {
    lettering::width(&font(), text)
}

/// A long name loses its middle, since members of a family differ at the end.
fn title(name: &str) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    if letters.len() > MOST_LETTERS {
        letters.splice(MOST_LETTERS / 2 - 1..letters.len() - MOST_LETTERS / 2, ['…']);
    }
    letters.into_iter().collect()
}
