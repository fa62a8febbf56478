//! The files that the command writes, read back by other code.

use std::fs::File;
use std::io::BufReader;

use crate::command::{ANTS, Folder};
use crate::harness::*;

/// A white dot that moves one pixel a step, over a flat orange field.
const COMET: &str = "
world { size: 24x10 }
substrate ground { start: 1 }
species comet { count: 1; position: (2.5, 6.5); move (1, 0) }
render {
  frames: 4; every: 3; skip: 2; fps: 20
  draw ground, palette: [black, #f80], levels: 0..1
  draw comet, color: white, radius: 1.2
}";
const ORANGE: [u8; 4] = [255, 136, 0, 255];

fn png(folder: &Folder, name: &str) -> ([u32; 2], Vec<[u8; 4]>) {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(folder.path(name)).unwrap()));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    ([info.width, info.height], bytes.as_chunks().0.to_vec())
}

/// The screen after each frame, and how many hundredths of a second it shows for.
fn gif(folder: &Folder, name: &str) -> Vec<(Vec<[u8; 4]>, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(File::open(folder.path(name)).unwrap()).unwrap();
    let width = usize::from(decoder.width());
    let (mut screen, mut frames) = (vec![[0; 4]; width * usize::from(decoder.height())], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            screen[(top + at / across) * width + left + at % across] = *pixel;
        }
        frames.push((screen.clone(), frame.delay));
    }
    frames
}

#[track_caller]
fn assert_comet(pixels: &[[u8; 4]], steps: usize) {
    assert_eq!(pixels.len(), 24 * 10);
    for (at, &pixel) in pixels.iter().enumerate() {
        match (at % 24).abs_diff(2 + steps).max((at / 24).abs_diff(6)) {
            0 => assert_eq!(pixel, [255; 4]),
            1 => assert_ne!(pixel, ORANGE),
            _ => assert_eq!(pixel, ORANGE, "at {at}"),
        }
    }
}

#[test]
fn a_gif_is_named_after_its_scenario_and_shows_each_frame() {
    let folder = Folder::with(COMET);
    assert_eq!(folder.call("render s.rd", 0).out, "");
    let frames = gif(&folder, "s.gif");
    assert_eq!(frames.iter().map(|(_, delay)| *delay).collect::<Vec<_>>(), [5; 4]);
    frames.iter().enumerate().for_each(|(frame, (pixels, _))| assert_comet(pixels, 2 + 3 * frame));
    assert_eq!(folder.list(""), ["s.gif", "s.rd"]);
}

#[test]
fn options_override_the_render_block() {
    let folder = Folder::with(COMET);
    folder.call("render s.rd -o a.gif --frames 2 --skip 0 --every 7 --fps 10", 0);
    let frames = gif(&folder, "a.gif");
    assert_eq!((frames.len(), frames[0].1), (2, 10));
    assert_comet(&frames[1].0, 7);
    folder.call("render s.rd -o a.png --size 48x20", 0);
    assert_eq!(png(&folder, "a.png").0, [48, 20]);
}

#[test]
fn a_sequence_counts_from_zero() {
    let folder = Folder::with(COMET);
    folder.call("render s.rd -o frames/f%02d.png", 0);
    assert_eq!(folder.list("frames"), ["f00.png", "f01.png", "f02.png", "f03.png"]);
    (0..4).for_each(|frame| assert_comet(&png(&folder, &format!("frames/f0{frame}.png")).1, 2 + 3 * frame));
}

/// The exposure of this scenario is automatic, so it depends on frames that a still leaves out.
#[test]
fn a_still_is_the_last_frame_of_the_sequence() {
    let folder = Folder::with(ANTS);
    folder.call("render s.rd -o frames/", 0);
    folder.call("render s.rd -o still.png", 0);
    let frames: Vec<_> = folder.list("frames").iter().map(|name| png(&folder, &format!("frames/{name}"))).collect();
    assert_eq!(frames.len(), 4);
    assert_eq!(frames[3], png(&folder, "still.png"));
    assert_ne!(frames[3], frames[2]);
}

#[test]
fn a_gif_has_the_same_bytes_on_any_back_end() {
    let folder = Folder::with(crate::determinism::BUSY);
    let rendered = |options: &str| {
        folder.call(&format!("render s.rd --frames 12 {options}"), 0);
        std::fs::read(folder.path("s.gif")).unwrap()
    };
    let right = rendered("--backend cpu --threads 1");
    for options in ["--backend cpu --threads 5"].into_iter().chain(gpu().map(|_| "--backend gpu")) {
        assert!(rendered(options) == right, "{options}");
    }
}

#[test]
fn statistics_have_a_row_for_the_start_and_for_each_step_or_frame() {
    let folder = Folder::with(ANTS);
    let table = |steps: &[u32]| -> String {
        let rows = steps.iter().map(|step| format!("{step},10,10,{}\n", 40 * step));
        format!("step,ant[0],ant[1],laid\n{}", rows.collect::<String>())
    };
    let recorded = folder.call("run s.rd --steps 3 --stats run.csv", 0);
    assert_eq!(folder.read("run.csv"), table(&[0, 1, 2, 3]));
    assert_eq!(recorded.out, folder.call("run s.rd --steps 3", 0).out);
    folder.call("render s.rd --stats skipped.csv", 0);
    assert_eq!(folder.read("skipped.csv"), table(&[0, 1, 3, 5, 7]));
    folder.call("render s.rd --skip 0 --stats frames.csv", 0);
    assert_eq!(folder.read("frames.csv"), table(&[0, 2, 4, 6]));
}

#[test]
fn a_dump_reads_back_as_the_state() {
    let text = "
        world { size: 10x6; cell: 2 }
        substrate heat { start: normal() }
        substrate wind { start: position }
        species ant { count: 20; var load = normal() * 10 ^ random(-20, 20); forward 1 }
        species moth { count: 3; velocity: in_disc((0, 0), 1) }";
    let (folder, state) = (Folder::with(text), run_on_cpu(text, 2));
    folder.call("run s.rd --steps 2 --dump out", 0);
    assert_eq!(folder.list("out"), [".morphogen-files", "heat.npy", "particles.csv", "wind.npy"]);

    let table = folder.read("out/particles.csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["species", "x", "y", "heading", "vx", "vy", "load"]);
    for particles in &state.particles {
        for (name, right) in &particles.columns {
            let at = rows[0].iter().position(|known| known == name).unwrap();
            let cells = rows.iter().filter(|row| row[0] == particles.species).map(|row| row[at].parse().unwrap());
            assert_eq!(&cells.collect::<Vec<f64>>(), right, "{name}");
        }
    }
    for (name, shape) in [("heat", "(3,5)"), ("wind", "(3,5,2)")] {
        let bytes = std::fs::read(folder.path(&format!("out/{name}.npy"))).unwrap();
        let (header, data) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
        let header = String::from_utf8_lossy(header).replace(' ', "").replace(",)", ")");
        assert!(
            bytes.starts_with(b"\x93NUMPY\x01\0") && header.contains("'<f4'") && header.contains(shape),
            "{header}"
        );
        let values: Vec<f64> = data.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect();
        assert_eq!(values, state.cells(name));
    }
}

#[test]
fn a_reused_dump_loses_only_the_arrays_that_are_still_ours() {
    let folder = Folder::with("world { size: 4x4 }\nsubstrate a[3] { start: 1 }");
    folder.write("next.rd", "world { size: 4x4 }\nsubstrate b { start: 1 }");
    folder.call("run s.rd --steps 1 --dump out", 0);
    std::fs::rename(folder.path("out/a[1].npy"), folder.path("out/renamed.npy")).unwrap();
    folder.write("out/a[2].npy", "changed");
    folder.call("run next.rd --steps 1 --dump out", 0);
    assert_eq!(folder.list("out"), [".morphogen-files", "a[2].npy", "b.npy", "particles.csv", "renamed.npy"]);
    folder.refuses("run next.rd --dump out --stats out/b.npy", 1, "would overwrite");
}

#[test]
fn a_sequence_is_not_written_over_its_own_input_or_another_output() {
    let folder = Folder::with(COMET);
    folder.call("render s.rd -o frames/", 0);
    folder.write("next.rd", "world { size: 8x8 }\nsubstrate s { start: image(\"frames/0003.png\") }");
    folder.refuses("render next.rd -o frames/ --frames 2", 1, "would overwrite");
    folder.refuses("render s.rd -o new/ --plot new/0001.png", 1, "would overwrite");
    assert_eq!(folder.list("frames").len(), 4);
}

#[test]
fn several_scenarios_are_rendered_past_a_faulty_one() {
    let folder = Folder::with(COMET);
    folder.write("other.rd", ANTS);
    folder.refuses("render s.rd missing.rd other.rd", 1, "missing.rd");
    assert_eq!([gif(&folder, "s.gif").len(), gif(&folder, "other.gif").len()], [4, 4]);
}

/// The scenario would stop at once, so a complaint about the path shows that the path was tried first.
#[test]
fn an_unwritable_output_is_refused_before_the_work() {
    let folder = Folder::with("species p { count: 1; var v = 1 / index }");
    folder.write("file", "");
    std::fs::create_dir(folder.path("folder.gif")).unwrap();
    let outputs = ["-o file/a.gif", "-o file/a.png", "-o file/", "-o folder.gif", "-o a.jpeg", "-o a"];
    for options in outputs.into_iter().chain(["--stats file/a.csv", "--stats folder.gif", "--dump file"]) {
        folder.refuses(&format!("render s.rd {options}"), 1, "cannot write");
    }
    assert_eq!(folder.list(""), ["file", "folder.gif", "s.rd"]);
}

const KEPT: [&str; 4] = ["a.gif", "a.png", "a.csv", "out/particles.csv"];

fn with_old_outputs(scenario: &str) -> Folder {
    let folder = Folder::with(scenario);
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.call("render s.rd -o frames/ --frames 1 --size 3x2", 0);
    KEPT.iter().for_each(|name| folder.write(name, "old"));
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(KEPT.map(|name| folder.read(name)), ["old"; 4]);
    assert_eq!(png(folder, "frames/0000.png").0, [3, 2]);
    assert_eq!(folder.list(""), ["a.csv", "a.gif", "a.png", "frames", "out", "s.rd"]);
    assert_eq!([folder.list("out"), folder.list("frames")], [["particles.csv"], ["0000.png"]]);
}

#[test]
fn a_failed_run_leaves_existing_files_alone() {
    let folder = with_old_outputs("world { size: 8x8 }\nsubstrate s { s = 1 / (50 - step) }");
    for output in ["a.gif", "a.png", "frames/"] {
        folder.refuses(&format!("render s.rd -o {output} --stats a.csv --dump out"), 1, "at step 50");
        assert_untouched(&folder);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_existing_files_alone() {
    let folder = with_old_outputs(ANTS);
    let call = "run s.rd --steps 2000000000 --stats a.csv --dump out --backend cpu";
    // The dump is the last output to be staged, and by then the signal has its handler.
    folder.interrupt(call, "INT", |_| folder.list("out").len() > 1);
    assert_untouched(&folder);
}
