use std::fs;

use super::lzw::Lzw;
use super::palette::{Palette, Rgb, distance, rgb};
use crate::output::tests::{clip, encode, noise, picture};
use crate::output::{Clip, Encoder, Frame};

const SIDE: u32 = 160;

fn gif(clip: &Clip, frames: &[Frame]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip.gif");
    encode(&path, clip, frames);
    fs::read(path).unwrap()
}

/// What a viewer shows after each frame, and for how many ticks.
fn play(bytes: &[u8]) -> Vec<(Vec<Rgb>, u16)> {
    let mut decoder = gif::DecodeOptions::new().read_info(bytes).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![[1, 2, 3]; width * usize::from(decoder.height())];
    let mut shown = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let colours = frame.palette.as_ref().unwrap().as_chunks().0;
        let [left, top, columns] = [frame.left, frame.top, frame.width].map(usize::from);
        for (n, &index) in frame.buffer.iter().enumerate().filter(|&(_, &index)| Some(index) != frame.transparent) {
            screen[(top + n / columns) * width + left + n % columns] = colours[usize::from(index)];
        }
        shown.push((screen.clone(), frame.delay));
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    shown
}

fn animate(count: u32, colour: impl Fn(u32, u32, u32) -> Rgb) -> Vec<Frame> {
    (0..count).map(|t| picture(SIDE, SIDE, |x, y| colour(x, y, t))).collect()
}

fn round_trip(frames: &[Frame]) -> Vec<Vec<Rgb>> {
    let shown = play(&gif(&clip(SIDE, SIDE, frames.len() as u32), frames));
    assert_eq!(shown.len(), frames.len());
    shown.into_iter().map(|(screen, _)| screen).collect()
}

fn errors(frame: &Frame, shown: &[Rgb]) -> impl Iterator<Item = u32> {
    frame.pixels.iter().zip(shown).map(|(&drawn, &shown)| distance(rgb(drawn), shown))
}

fn random_colour(key: u32) -> Rgb {
    rgb(noise(key).to_le_bytes())
}

fn waves(x: u32, y: u32, t: u32) -> Rgb {
    [(x + 9 * t) as u8, (y + 20 * t) as u8, (x + y) as u8 / 2]
}

#[test]
fn up_to_255_colours_are_exact() {
    // They arrive gradually, are close together, and do not include the background.
    let frames = animate(6, |x, y, t| {
        let n = noise(x + y * SIDE + t) % (51 * t).max(1);
        [100 + (n % 16) as u8, 100 + (n / 16) as u8, 7]
    });
    for (frame, shown) in frames.iter().zip(round_trip(&frames)) {
        assert_eq!(errors(frame, &shown).max(), Some(0));
    }
}

#[test]
fn a_clip_that_brightens_from_faint_noise_stays_accurate() {
    let frames = animate(24, |x, y, t| {
        let level = (x + y * SIDE) as f32 / (SIDE * SIDE) as f32 * t as f32 / 23.0;
        let grain = random_colour(x + y * SIDE + t).map(|channel| if t < 3 { channel % 8 } else { 0 });
        let ramp = [level.sqrt(), level * level, 4.0 * level * (1.0 - level)];
        [0, 1, 2].map(|channel| (ramp[channel] * 245.0) as u8 + grain[channel])
    });
    for (t, (frame, shown)) in frames.iter().zip(round_trip(&frames)).enumerate() {
        let mean = f64::from(errors(frame, &shown).sum::<u32>()) / f64::from(SIDE * SIDE);
        assert!(mean < if t < 3 { 6.0 } else { 2.0 }, "frame {t} has a mean squared error of {mean}");
    }
}

#[test]
fn a_dark_gradient_after_a_colourful_frame_keeps_every_level() {
    let frames = animate(2, |x, y, t| if t == 0 { waves(x, y, 1) } else { [x as u8 / 5, x as u8 / 9, x as u8 / 3] });
    assert_eq!(errors(&frames[1], &round_trip(&frames)[1]).max(), Some(0));
}

/// From a distance the eye sees the mean of a block, which a band shifts as a whole.
#[test]
fn a_dark_gradient_of_two_hues_has_no_bands() {
    let frames = animate(1, |x, y, _| [x as u8 / 2, 10, y as u8 / 2]);
    let (shown, side) = (round_trip(&frames).remove(0), SIDE as usize);
    let bias = |block: usize| {
        let corner = block / (side / 4) * 4 * side + block % (side / 4) * 4;
        let error = |at: usize| f64::from(shown[at][0]) - f64::from(frames[0].pixels[at][0]);
        (0..16).map(|n| error(corner + n / 4 * side + n % 4)).sum::<f64>() / 16.0
    };
    let blocks = side * side / 16;
    let spread = ((0..blocks).map(|block| bias(block).powi(2)).sum::<f64>() / blocks as f64).sqrt();
    assert!(spread < 0.7, "blocks are off by {spread} levels");
}

#[test]
fn one_late_pixel_gets_its_colour() {
    for spot in 0..4 {
        let frames = animate(4, |x, y, t| if (x, y, t) == (spot, 9, 3) { [0, 255, 0] } else { [x as u8, 0, y as u8] });
        assert_eq!(round_trip(&frames)[3][(9 * SIDE + spot) as usize], [0, 255, 0]);
    }
}

#[test]
fn the_background_is_exact_however_rare() {
    let background = clip(1, 1, 1).background;
    let frames = animate(3, |x, y, t| if (x, y) == (t, t) { background } else { random_colour(x + y * SIDE + t) });
    for (t, shown) in round_trip(&frames).iter().enumerate() {
        assert_eq!(shown[t * SIDE as usize + t], background);
    }
}

#[test]
fn what_stands_still_does_not_flicker() {
    let frames = animate(10, |x, y, t| waves(x, y, if y < 40 { 0 } else { t }));
    let (shown, still) = (round_trip(&frames), 40 * SIDE as usize);
    assert!(shown.iter().all(|screen| screen[..still] == shown[0][..still]));
}

#[test]
fn unchanged_pixels_cost_little() {
    let frames = animate(10, |x, y, t| random_colour(if x == y { t } else { noise(x + y * SIDE) % 200 }));
    let size = |frames| gif(&clip(SIDE, SIDE, 10), frames).len();
    assert!(size(&frames) < 2 * size(&frames[..1]));
}

/// Grain that changes, but for a strip that stands still and a square that leaves the background behind it.
fn grainy(x: u32, y: u32, t: u32) -> Rgb {
    let grain = |t| [noise(x + y * SIDE + t * SIDE * SIDE) as u8 / 2 + 20; 3];
    match y {
        ..40 => grain(0),
        40..60 if x / 20 != t => clip(1, 1, 1).background,
        _ => grain(t),
    }
}

#[test]
fn a_gif_that_is_made_to_fit_has_no_flicker_no_ghosts_and_bounded_errors() {
    let (frames, clip) = (animate(8, grainy), clip(SIDE, SIDE, 8));
    let limit = gif(&clip, &frames).len() / 2;
    let fitted = gif(&Clip { max_bytes: Some(limit as u64), ..clip.clone() }, &frames);
    assert!((limit * 9 / 10..=limit).contains(&fitted.len()), "{} of {limit}", fitted.len());
    let (shown, still) = (play(&fitted), 39 * SIDE as usize);
    assert_eq!(shown.len(), 8);
    for (frame, (screen, _)) in frames.iter().zip(&shown) {
        assert!(screen[..still] == shown[0].0[..still]);
        for (&drawn, error) in frame.pixels.iter().zip(errors(frame, screen)) {
            assert!(error <= if rgb(drawn) == clip.background { 0 } else { 3 * 16 * 16 }, "{error}");
        }
    }
}

#[test]
fn fitting_can_be_interrupted() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), Clip { max_bytes: Some(9000), ..clip(SIDE, SIDE, 1) });
    let mut encoder = Encoder::create(&folder.path().join("x.gif"), &clip).unwrap();
    encoder.push(animate(1, grainy).remove(0)).unwrap();
    let encoded = encoder.close(|| true).unwrap();
    assert_eq!(encoded.compromises, [crate::Compromise::Unfitted]);
    encoded.commit(crate::Existing::Replace).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(fs::read(folder.path().join("x.gif")).is_ok_and(|bytes| bytes.len() > 9000 && bytes.ends_with(b";")));
}

#[test]
fn the_duration_is_true_at_any_rate() {
    let frames = vec![picture(1, 1, |_, _| [9; 3]); 61];
    for fps in [0.5, 7.0, 24.0, 29.97, 30.0, 49.9, 50.0, 60.0, 144.0, 1e6] {
        let shown = play(&gif(&Clip { fps, ..clip(1, 1, 61) }, &frames));
        let ticks: f64 = shown.iter().map(|&(_, delay)| f64::from(delay)).sum();
        assert!(shown.iter().all(|&(_, delay)| delay >= 2), "{fps}");
        assert!((ticks - 6100.0 / fps).abs() <= if fps > 50.0 { 2.0 } else { 0.5 }, "{fps}");
        assert!(fps > 50.0 || shown.len() == 61, "{fps}");
    }
}

#[test]
fn the_thread_count_changes_no_byte() {
    let frames = animate(10, waves);
    let run = || gif(&clip(SIDE, SIDE, 10), &frames);
    let outside = run();
    for threads in [1, 5] {
        assert!(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run) == outside);
    }
}

#[test]
fn the_pruned_search_finds_the_nearest_entry() {
    let palette = Palette::new((0..255).map(random_colour).collect());
    for colour in (1000..6000).map(random_colour) {
        let (position, error) = palette.nearest(colour);
        assert_eq!(error, distance(palette.colours()[position], colour));
        assert_eq!(Some(error), palette.colours().iter().map(|&entry| distance(entry, colour)).min());
    }
}

#[test]
fn compression_round_trips_wherever_the_data_ends() {
    let mut lzw = Lzw::default();
    // Between them, these lengths end on each side of a change of code width and of a full table.
    for (colours, lengths) in [(2, 1..300), (5, 1..300), (256, 250..270), (256, 3900..4000), (3, 60_000..60_002)] {
        for length in lengths {
            let indices: Vec<_> = (0..length).map(|n| (noise(n) % colours) as u8).collect();
            let buffer = lzw.compress(indices.chunks(37), usize::from(*indices.iter().max().unwrap()) + 1).into();
            let frame = gif::Frame { width: length as u16, height: 1, buffer, ..Default::default() };
            let mut out = gif::Encoder::new(Vec::new(), frame.width, 1, &[0; 768]).unwrap();
            out.write_lzw_pre_encoded_frame(&frame).unwrap();
            let bytes = out.into_inner().unwrap();
            let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
            assert!(decoder.read_next_frame().unwrap().unwrap().buffer == indices, "{length} of {colours}");

            // Decoders forgive a wrong end code, so compare with the crate's compressor too. It agrees only on short
            // inputs, since it forgets a string's 17th successor.
            let mut reference = gif::Frame { buffer: indices.into(), ..Default::default() };
            reference.make_lzw_pre_encoded();
            assert!(length > 300 || frame.buffer == reference.buffer, "{length} of {colours}");
        }
    }
}
