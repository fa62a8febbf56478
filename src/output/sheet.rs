//! Contact sheets: many small pictures on one page, with headings along its sides or a caption under each.

use std::io;
use std::path::PathBuf;

use image::{ImageReader, RgbImage, RgbaImage, imageops};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rayon::prelude::*;

use super::plot::canvas::{Canvas, SCALE};
use super::{Frame, lettering, png};

/// The long side of a thumbnail, and so of the largest tile.
const THUMBNAIL: u32 = 256;
/// Tiles shrink until together they have no more pixels than this, and reach no further than this each way.
const MOST_PIXELS: f64 = 12e6;
const MOST_SIDE: f64 = 7000.0;
const MARGIN: i32 = 20;
const GAP: i32 = 6;
const TITLE: i32 = 44;
const MOST_GUTTER: i32 = 320;
const MOST_LINES: usize = 8;

const PAGE: RGBColor = RGBColor(16, 18, 24);
const BLANK: RGBColor = RGBColor(32, 35, 45);
const INK: RGBColor = RGBColor(226, 229, 236);
const FAINT: RGBColor = RGBColor(140, 148, 166);

/// Thumbnails in rows. They shrink as they grow in number, so that the sheet stays a size that viewers can open.
#[derive(Clone, Debug, Default)]
pub struct ContactSheet {
    /// The line at the top.
    pub title: String,
    /// How many tiles make a row.
    pub across: usize,
    /// What changes from column to column.
    pub columns: Vec<Heading>,
    /// What changes from row to row.
    pub rows: Vec<Heading>,
    /// Row by row.
    pub tiles: Vec<Tile>,
}

/// Something that changes along a side of a [`ContactSheet`].
#[derive(Clone, Debug)]
pub struct Heading {
    /// What it is.
    pub name: String,
    /// Its value in each column or row.
    pub values: Vec<String>,
}

/// One place on a [`ContactSheet`].
#[derive(Clone, Debug)]
pub struct Tile {
    /// A file that holds a [thumbnail](ContactSheet::thumbnail), or the word to show in place of one.
    pub picture: Result<PathBuf, String>,
    /// The lines under it. A small tile shows only the first few.
    pub caption: Vec<String>,
}

impl ContactSheet {
    /// A small PNG of a frame, on the colour of an empty tile.
    pub fn thumbnail(frame: Frame) -> io::Result<Vec<u8>> {
        let Frame { width, height, mut pixels, .. } = frame;
        let RGBColor(red, green, blue) = BLANK;
        pixels.iter_mut().filter(|it| it[3] < 255).for_each(|it| *it = super::over(*it, [red, green, blue]));
        let whole = RgbaImage::from_raw(width, height, pixels.into_flattened()).ok_or(io::ErrorKind::InvalidInput)?;
        let [width, height] = within([width, height], [THUMBNAIL; 2].map(|it| it.min(width.max(height))));
        let small =
            if whole.dimensions() == (width, height) { whole } else { imageops::thumbnail(&whole, width, height) };
        let pixels = small.as_chunks().0.to_vec();
        png::plain(Frame { width, height, pixels, deep: Vec::new() }, png::Role::Proof)
    }

    /// The sheet as a PNG.
    pub fn png(&self) -> io::Result<Vec<u8>> {
        let layout = Layout::of(self);
        let mut bands = vec![layout.head(self)?];
        let rows = self.tiles.par_chunks(layout.across).enumerate().map(|(row, tiles)| layout.row(self, row, tiles));
        bands.extend(rows.collect::<io::Result<Vec<_>>>()?);
        bands.push(layout.band(MARGIN - GAP));
        let (width, height) = (layout.width as u32, bands.iter().map(RgbImage::height).sum());
        let mut bytes = Vec::new();
        let mut writer = png::begin(&mut bytes, &super::Clip::new(width, height, 1), png::Role::Proof)?;
        writer.write_image_data(&bands.into_iter().map(RgbImage::into_raw).collect::<Vec<_>>().concat())?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// The largest size of the same shape that fits in `room`.
fn within(size: [u32; 2], room: [u32; 2]) -> [u32; 2] {
    let scale = (f64::from(room[0]) / f64::from(size[0])).min(f64::from(room[1]) / f64::from(size[1]));
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}

/// Lengths in pixels.
struct Layout {
    across: usize,
    tile: [i32; 2],
    letters: i32,
    caption_lines: usize,
    /// Where the first column starts.
    left: i32,
    width: i32,
}

impl Layout {
    fn of(sheet: &ContactSheet) -> Self {
        let (across, tiles) = (sheet.across.max(1), sheet.tiles.len().max(1));
        let side = (MOST_PIXELS / tiles as f64).sqrt().min(MOST_SIDE / across.max(tiles.div_ceil(across)) as f64);
        let side = (side as u32).clamp(1, THUMBNAIL);
        let mut sizes = sheet.tiles.iter().filter_map(|tile| image::image_dimensions(tile.picture.as_ref().ok()?).ok());
        let size: [u32; 2] = sizes.next().map_or([1; 2], Into::into);
        // A small picture grows by whole pixels, and even a ribbon leaves room for the words beside it.
        let room = if side > size[0].max(size[1]) { side - side % size[0].max(size[1]) } else { side };
        let tile = within(size, [room; 2]).map(|it| it.max(side / 2) as i32);
        let letters = (tile[0] / 8).clamp(11, 17);
        let font = lettering::font(letters * SCALE, INK);
        let words = sheet.rows.iter().flat_map(|heading| heading.values.iter().chain([&heading.name]));
        let gutter =
            words.map(|text| (lettering::width(&font, text) / SCALE + 1).min(MOST_GUTTER) + 2 * GAP).max().unwrap_or(0);
        let left = MARGIN + gutter * sheet.rows.len().min(MOST_LINES) as i32;
        let lines = sheet.tiles.iter().map(|tile| tile.caption.len()).max().unwrap_or(0);
        let caption_lines = lines.min((side as usize / 32).max(1));
        Self {
            across,
            tile,
            letters,
            caption_lines,
            left,
            width: left + across as i32 * (tile[0] + GAP) - GAP + MARGIN,
        }
    }

    fn line(&self) -> i32 {
        self.letters + 2
    }

    fn column(&self, at: usize) -> i32 {
        self.left + at as i32 * (self.tile[0] + GAP)
    }

    /// The room of each heading of the rows.
    fn gutter(&self, sheet: &ContactSheet) -> i32 {
        (self.left - MARGIN) / sheet.rows.len().clamp(1, MOST_LINES) as i32
    }

    fn band(&self, height: i32) -> RgbImage {
        RgbImage::from_pixel(self.width as u32, height as u32, [PAGE.0, PAGE.1, PAGE.2].into())
    }

    /// The title, the headings of the columns, and the names of those of the rows.
    fn head(&self, sheet: &ContactSheet) -> io::Result<RgbImage> {
        let columns = &sheet.columns[..sheet.columns.len().min(MOST_LINES)];
        let lines = (2 * columns.len() as i32).max(sheet.rows.len().min(1) as i32);
        let height = TITLE + GAP + lines * self.line() + GAP;
        let (mut band, room) = (self.band(height), self.width - MARGIN - self.left);
        write(&mut band, &sheet.title, (20, INK), (MARGIN, MARGIN - GAP), self.width - 2 * MARGIN, HPos::Left)?;
        for (heading, line) in columns.iter().zip((0..).step_by(2)) {
            let y = TITLE + GAP + line * self.line();
            write(&mut band, &heading.name, (self.letters, FAINT), (self.left, y), room, HPos::Center)?;
            for (at, value) in heading.values.iter().enumerate() {
                let place = (self.column(at), y + self.line());
                write(&mut band, value, (self.letters, INK), place, self.tile[0], HPos::Center)?;
            }
        }
        self.beside(&mut band, sheet, |heading| &heading.name, FAINT, height - GAP - self.line())?;
        Ok(band)
    }

    /// Writes a word of each heading of the rows in the gutter.
    fn beside(
        &self,
        band: &mut RgbImage,
        sheet: &ContactSheet,
        word: impl Fn(&Heading) -> &str,
        color: RGBColor,
        y: i32,
    ) -> io::Result<()> {
        let gutter = self.gutter(sheet);
        sheet.rows.iter().take(MOST_LINES).zip(0..).try_for_each(|(heading, at)| {
            write(band, word(heading), (self.letters, color), (MARGIN + at * gutter, y), gutter - 2 * GAP, HPos::Right)
        })
    }

    fn row(&self, sheet: &ContactSheet, row: usize, tiles: &[Tile]) -> io::Result<RgbImage> {
        let ([width, height], lines) = (self.tile, self.caption_lines as i32);
        let mut band = self.band(height + lines * self.line() + GAP * (1 + 2 * lines.min(1)));
        let middle = (height - self.letters) / 2;
        self.beside(&mut band, sheet, |heading| heading.values.get(row).map_or("", |it| it), INK, middle)?;
        for (at, tile) in tiles.iter().enumerate() {
            let (x, room) = (self.column(at), [width as u32, height as u32]);
            let read = |path| ImageReader::open(path).ok()?.decode().ok();
            match tile.picture.as_ref().map(read) {
                Ok(Some(picture)) => {
                    let picture = resized(picture.into_rgb8(), room);
                    let (left, top) = ((room[0] - picture.width()) / 2, (room[1] - picture.height()) / 2);
                    imageops::replace(&mut band, &picture, i64::from(x) + i64::from(left), top.into());
                }
                missing => {
                    let blank = RgbImage::from_pixel(room[0], room[1], [BLANK.0, BLANK.1, BLANK.2].into());
                    imageops::replace(&mut band, &blank, x.into(), 0);
                    let word = missing.err().map_or("unreadable", |word| word);
                    write(&mut band, word, (self.letters, FAINT), (x, middle), width, HPos::Center)?;
                }
            }
            for (text, line) in tile.caption.iter().zip(0..lines) {
                let place = (x, height + GAP - 1 + line * self.line());
                write(&mut band, text, (self.letters, INK), place, width, HPos::Left)?;
            }
        }
        Ok(band)
    }
}

fn resized(picture: RgbImage, room: [u32; 2]) -> RgbImage {
    let [width, height] = within(picture.dimensions().into(), room);
    match width.cmp(&picture.width()) {
        std::cmp::Ordering::Equal if height == picture.height() => picture,
        std::cmp::Ordering::Greater => imageops::resize(&picture, width, height, imageops::FilterType::Nearest),
        _ => imageops::thumbnail(&picture, width, height),
    }
}

/// Sets a line in the `room` to the right of its place, and shortens it if it must.
fn write(
    band: &mut RgbImage,
    text: &str,
    (size, color): (i32, RGBColor),
    (x, y): (i32, i32),
    room: i32,
    align: HPos,
) -> io::Result<()> {
    let font = lettering::font(size * SCALE, color);
    let text = lettering::fitted(&font, text, room * SCALE);
    let (width, height) = (lettering::width(&font, &text) / SCALE + 1, size * 3 / 2);
    let x = match align {
        HPos::Left => x,
        HPos::Center => x + (room - width) / 2,
        HPos::Right => x + room - width,
    };
    // Plotters puts each letter on a whole pixel, so at its true size a line would be unevenly spaced.
    let mut canvas = Canvas::new(width * SCALE, height * SCALE);
    // Tall letters and accents reach above where it takes the top to be.
    let (headroom, y) = (size / 3, y - size / 4);
    canvas.area().draw_text(&text, &font.color(&BLACK), (0, headroom * SCALE)).map_err(io::Error::other)?;
    for (at, [paper, ..]) in (0..).zip(canvas.shrink()) {
        if let Some(pixel) = band.get_pixel_mut_checked((x + at % width) as u32, (y + at / width) as u32) {
            let [red, green, blue, _] = super::over([color.0, color.1, color.2, 255 - paper], pixel.0);
            pixel.0 = [red, green, blue];
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_are_neither_shortened_nor_cropped() {
        // The box that holds all the ink.
        let inked = |band: RgbImage| {
            let ink: Vec<_> = band.enumerate_pixels().filter(|it| it.2.0[0] > 60).map(|it| (it.0, it.1)).collect();
            let span = |along: fn(&(u32, u32)) -> u32| {
                ink.iter().map(along).max().unwrap() - ink.iter().map(along).min().unwrap()
            };
            (span(|it| it.0), span(|it| it.1))
        };
        for value in ["#f80", "0.0416667", "Égy"] {
            let rows = vec![Heading { name: "n".into(), values: vec![value.into()] }];
            let sheet = ContactSheet { rows, ..ContactSheet::default() };
            let layout = Layout::of(&sheet);
            let mut free = Canvas::new(200 * SCALE, 60 * SCALE);
            free.area().fill(&BLACK).unwrap();
            free.area().draw_text(value, &lettering::font(layout.letters * SCALE, INK), (60, 60)).unwrap();
            let free = RgbImage::from_raw(200, 60, free.shrink().iter().flat_map(|it| &it[..3]).copied().collect());
            let (got, right) = (inked(layout.row(&sheet, 0, &[]).unwrap()), inked(free.unwrap()));
            assert!(got.0.abs_diff(right.0) <= 1 && got.1 == right.1, "{value}: {got:?} for {right:?}");
        }
    }
}
