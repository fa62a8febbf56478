//! Each format as ffmpeg decodes it, and what happens when ffmpeg or the disk fails.
//!
//! With no ffmpeg the tests that need it are skipped, unless the variable `CI` is set.

use std::process::Command;

use morphogen::{Clip, Compromise, Encoder, Existing, Frame};

use crate::command::{ANTS, Folder};
use crate::harness::{gpu, in_repository};

/// Noise that changes at every frame, which no format can make small.
const SNOW: &str = "
world { size: 96x64 }
substrate snow { start: random(); snow = random() }
render { frames: 20; draw snow, levels: 0..1, palette: [#001030, #f06030, #fff8e0] }";

pub fn has_ffmpeg() -> bool {
    let found = Command::new("ffprobe").arg("-version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "ffmpeg is not installed");
    found
}

fn tool(folder: &Folder, line: &str) -> Vec<u8> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut command = Command::new(words[0]);
    let output = command.args(["-v", "error"]).args(&words[1..]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn decode(folder: &Folder, name: &str, layout: &str) -> Vec<u8> {
    let decoder = if name.ends_with("webm") { "-c:v libvpx-vp9" } else { "" };
    let scaler = "-sws_flags accurate_rnd+full_chroma_int";
    tool(folder, &format!("ffmpeg {decoder} -i {name} -fps_mode passthrough {scaler} -f rawvideo -pix_fmt {layout} -"))
}

struct Probed {
    stream: serde_json::Value,
    frames: usize,
    seconds: f64,
}

fn probe(folder: &Folder, name: &str) -> Probed {
    let line = format!("ffprobe -of json -show_streams -show_format -show_frames -show_packets {name}");
    let all: serde_json::Value = serde_json::from_slice(&tool(folder, &line)).unwrap();
    let of = |kind| all["packets_and_frames"].as_array().unwrap().iter().filter(move |it| it["type"] == kind);
    let number = |value: &serde_json::Value| value.as_str().map(|text| text.parse::<f64>().unwrap());
    let played = || of("packet").map(|packet| number(&packet["duration_time"]).unwrap()).sum();
    let seconds = number(&all["format"]["duration"]).unwrap_or_else(played);
    Probed { stream: all["streams"][0].clone(), frames: of("frame").count(), seconds }
}

fn encode(folder: &Folder, name: &str, clip: &Clip, frames: &[Frame]) -> Vec<Compromise> {
    let mut encoder = Encoder::create(&folder.path(name), clip).unwrap();
    frames.iter().for_each(|frame| encoder.push(frame.clone()).unwrap());
    let encoded = encoder.close(|| false).unwrap();
    let compromises = encoded.compromises.clone();
    encoded.commit(Existing::Replace).unwrap();
    compromises
}

fn animate(clip: &Clip, count: u32, pixel: impl Fn(u32, u32, u32) -> [u16; 4]) -> Vec<Frame> {
    let &Clip { width, height, .. } = clip;
    let frame = |t| {
        let deep: Vec<_> = (0..width * height).map(|n| pixel(n % width, n / width, t)).collect();
        let pixels = deep.iter().map(|pixel| pixel.map(|channel| (channel >> 8) as u8)).collect();
        Frame { width, height, pixels, deep: if clip.is_deep { deep } else { Vec::new() } }
    };
    (0..count).map(frame).collect()
}

#[test]
fn every_animation_has_its_frames_and_its_duration_at_any_rate_and_an_odd_size() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::with(ANTS);
    for (name, size) in [("a.gif", [33, 17]), ("a.apng", [33, 17]), ("a.mp4", [34, 18]), ("a.webm", [33, 17])] {
        for fps in [0.3, 29.97, 144.0] {
            folder.call(&format!("render s.rd -o {name} --frames 23 --size 33x17 --fps {fps}"), 0);
            let Probed { stream, frames, seconds } = probe(&folder, name);
            let is_thinned = name == "a.gif" && fps > 50.0;
            assert_eq!(frames, if is_thinned { 8 } else { 23 }, "{name} at {fps}");
            assert!((seconds - 23.0 / fps).abs() < 0.0051, "{name} at {fps} lasts {seconds}");
            assert_eq!([&stream["width"], &stream["height"]], size, "{name}");
        }
    }
    for name in ["a.mp4", "a.webm"] {
        let stream = probe(&folder, name).stream;
        let tags = ["pix_fmt", "color_space", "color_primaries", "color_transfer", "color_range"];
        assert_eq!(tags.map(|tag| &stream[tag]), ["yuv420p", "bt709", "bt709", "iec61966-2-1", "tv"], "{name}");
    }
    let mp4 = std::fs::read(folder.path("a.mp4")).unwrap();
    let [index, data] = [b"moov", b"mdat"].map(|kind| mp4.windows(4).position(|it| it == kind).unwrap());
    assert!(index < data, "a browser would have to fetch the end first");
    assert_eq!(folder.list(""), ["a.apng", "a.gif", "a.mp4", "a.webm", "s.rd"]);
}

#[test]
fn pngs_are_exact_at_each_depth_with_and_without_alpha() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::with("");
    for (is_deep, is_transparent, layout) in
        [(false, false, "rgb24"), (false, true, "rgba"), (true, false, "rgb48be"), (true, true, "rgba64be")]
    {
        // The run ends sooner than was planned.
        let clip = Clip { is_deep, is_transparent, ..Clip::new(7, 5, 9) };
        let frames = animate(&clip, 3, |x, y, t| [x * 9001, y * 7919, t * 20_011, (x + t) * 4099].map(|it| it as u16));
        let samples = |frame: &Frame| -> Vec<u8> {
            let channels = if is_transparent { 4 } else { 3 };
            let deep = frame.deep.iter().flat_map(|pixel| &pixel[..channels]).flat_map(|it| it.to_be_bytes());
            if is_deep { deep.collect() } else { frame.pixels.iter().flat_map(|it| &it[..channels]).copied().collect() }
        };
        for (name, shown) in [("a.apng", &frames[..]), ("%d.png", &frames[..]), ("a.png", &frames[2..])] {
            encode(&folder, name, &clip, &frames);
            assert_eq!(decode(&folder, name, layout), shown.iter().flat_map(samples).collect::<Vec<_>>(), "{name}");
        }
        assert_eq!(probe(&folder, "a.png").stream["pix_fmt"], layout);
    }
}

#[test]
fn each_back_end_renders_the_reference_picture() {
    if !has_ffmpeg() {
        return;
    }
    let stored = |name: &str| in_repository(&format!("tests/suite/pictures/{name}"));
    let folder = Folder::with(&std::fs::read_to_string(stored("effects.rd")).unwrap());
    std::fs::copy(stored("effects.png"), folder.path("right.png")).unwrap();
    let right = decode(&folder, "right.png", "rgba64le");
    assert_eq!(right.len(), 121 * 79 * 8);
    for backend in [Some("cpu"), gpu().map(|_| "gpu")].into_iter().flatten() {
        for name in [format!("{backend}.png"), format!("{backend}.apng")] {
            folder.call(&format!("render s.rd --depth 16 --backend {backend} -o {name}"), 0);
            assert!(decode(&folder, &name, "rgba64le").ends_with(&right), "{name}");
        }
    }
}

#[test]
fn a_square_that_moves_over_nothing_keeps_its_colour_and_leaves_no_smear() {
    if !has_ffmpeg() {
        return;
    }
    let (folder, clip) =
        (Folder::with(""), Clip { is_transparent: true, background: [0, 0, 90], ..Clip::new(64, 16, 4) });
    let frames = animate(&clip, 4, |x, _, t| [0xe000, 0x3000, 0x2000, if x / 16 == t { 0xffff } else { 0 }]);
    for (name, slack) in [("a.gif", 0), ("a.webm", 4), ("a.mp4", 4)] {
        let compromises = encode(&folder, name, &clip, &frames);
        assert_eq!(compromises.contains(&Compromise::Flattened([0, 0, 90])), name == "a.mp4");
        let decoded = decode(&folder, name, "rgba");
        for (t, square) in (0..4).flat_map(|t| (0..4).map(move |square| (t, square))) {
            let pixel = decoded.as_chunks::<4>().0[(t * 16 + 8) * 64 + 16 * square + 8];
            let right = match name {
                _ if square == t => [0xe0, 0x30, 0x20, 255],
                "a.mp4" => [0, 0, 90, 255],
                _ => [pixel[0], pixel[1], pixel[2], 0],
            };
            assert!(pixel.iter().zip(right).all(|(a, b)| a.abs_diff(b) <= slack), "{name}, frame {t}: {pixel:?}");
        }
    }
}

#[test]
fn a_limit_is_met_and_its_price_is_told() {
    if !has_ffmpeg() {
        return;
    }
    let folder = Folder::with(SNOW);
    for (name, limit, frames, words) in [
        ("a.gif", 100_000, 20, "colours in busy areas"),
        ("a.gif", 12_000, 10, "shrunk to"),
        ("a.mp4", 30_000, 20, "kbit/s"),
        ("a.webm", 40_000, 20, "kbit/s"),
    ] {
        let said = folder.call(&format!("render s.rd -o {name} --max-bytes {}k", limit / 1000), 0).err;
        let length = folder.path(name).metadata().unwrap().len();
        assert!((limit * 7 / 10..=limit).contains(&length) && said.contains(words), "{name} has {length}\n{said}");
        let probed = probe(&folder, name);
        assert_eq!((probed.frames, probed.seconds), (frames, 0.8), "{name}");
        folder.refuses(&format!("render s.rd -o tiny-{name} --max-bytes 600"), 1, "does not fit in 600 bytes");
    }
    assert!(!folder.call("render s.rd -o a.gif --max-bytes 1MiB", 0).err.contains("to fit"));
    folder.call("render s.rd", 0);
    assert!(decode(&folder, "a.gif", "rgb24") == decode(&folder, "s.gif", "rgb24"));
    assert_eq!(folder.list(""), ["a.gif", "a.mp4", "a.webm", "s.gif", "s.rd"]);
}

#[test]
fn transparency_survives_a_limit() {
    if !has_ffmpeg() {
        return;
    }
    let (folder, clip) = (Folder::with(""), Clip { is_transparent: true, ..Clip::new(64, 64, 4) });
    let grain = |x: u32, y: u32, t: u32| ((x + 64 * y + 4096 * t).pow(2).wrapping_mul(0x9e37_79b9) >> 16) as u16;
    let frames = animate(&clip, 4, |x, y, t| [grain(x, y, t), 0x8000, 0, if x / 32 == t % 2 { 0xffff } else { 0 }]);
    for name in ["a.gif", "a.webm"] {
        encode(&folder, name, &clip, &frames);
        let limit = folder.path(name).metadata().unwrap().len() * 3 / 4;
        assert_eq!(encode(&folder, name, &Clip { max_bytes: Some(limit), ..clip.clone() }, &frames).len(), 1);
        let decoded = decode(&folder, name, "rgba");
        let drawn: Vec<bool> = frames.iter().flat_map(|frame| &frame.pixels).map(|pixel| pixel[3] > 127).collect();
        assert!(decoded.chunks(4).map(|pixel| pixel[3] > 127).eq(drawn), "{name}");
    }
}

/// The scenario would stop at once, so another complaint shows that the output was checked first.
const DOOMED: &str = "species p { count: 1; var v = 1 / index }";

#[test]
fn what_a_format_cannot_hold_is_refused_before_the_work() {
    let folder = Folder::with(DOOMED);
    for (options, status, words) in [
        ("--depth 16", 1, "a GIF has 8 bits a channel"),
        ("-o a.webm --depth 16", 1, "a WebM has 8 bits a channel"),
        ("-o a.mp4 --size 9000x9000", 1, "at most as many pixels as 8192x4352"),
        ("-o a.apng --max-bytes 1MB", 1, "an APNG is lossless"),
        ("--depth 12", 2, "8, 16"),
        ("--max-bytes lots", 2, "8MB"),
        ("--max-bytes 0", 2, "8MB"),
    ] {
        folder.refuses(&format!("render s.rd {options}"), status, words);
    }
    assert_eq!(folder.list(""), ["s.rd"]);
}

#[cfg(unix)]
#[test]
fn a_missing_or_failing_ffmpeg_is_an_error_and_leaves_the_old_video() {
    let folder = Folder::with(SNOW);
    folder.write("doomed.rd", DOOMED);
    folder.write("a.mp4", "old");
    std::fs::create_dir(folder.path("bin")).unwrap();
    let able = "case \"$*\" in *-encoders) echo ' V..... libx264 H.264'; exit; esac\n";
    for (scenario, script, words) in [
        ("doomed.rd", None, "not on the PATH"),
        ("doomed.rd", Some("echo ' V..... mpeg4 MPEG-4'".to_owned()), "lacks the encoder"),
        ("s.rd", Some(format!("{able}echo half > best; kill -9 $$")), "signal: 9"),
        ("s.rd", Some(format!("{able}echo half > best")), "before the last frame"),
        ("s.rd", Some(format!("{able}/bin/cat > best; echo '[error] No space left' >&2")), "No space left"),
    ] {
        if let Some(script) = script {
            // A file that this process had open for writing could not be run while another test forks.
            let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > bin/ffmpeg; chmod +x bin/ffmpeg";
            let mut shell = Command::new("sh");
            assert!(shell.args(["-c", write, "sh", &script]).current_dir(folder.path("")).status().unwrap().success());
        }
        let mut command = folder.command(&format!("render {scenario} -o a.mp4"));
        let output = command.env("PATH", folder.path("bin")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(words), "{said}");
        assert_eq!(folder.read("a.mp4"), "old");
        assert_eq!(folder.list(""), ["a.mp4", "bin", "doomed.rd", "s.rd"]);
    }
}

/// A cap on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_part_way_is_an_error_in_every_format() {
    let folder = Folder::with(SNOW);
    let videos = has_ffmpeg().then_some(["a.mp4", "a.webm"]).into_iter().flatten();
    for output in ["a.gif", "a.gif --max-bytes 50k", "a.png", "a.apng", "frames/"].into_iter().chain(videos) {
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" render s.rd -o {output}");
        let mut shell = Command::new("sh");
        let done = shell.args(["-c", &script, env!("CARGO_BIN_EXE_morphogen")]).current_dir(folder.path("")).output();
        let (status, said) = done.map(|done| (done.status, String::from_utf8(done.stderr).unwrap())).unwrap();
        assert!(
            status.code() == Some(1) && said.contains("cannot write") && said.contains("large"),
            "{output}: {said}"
        );
        assert_eq!(folder.list(""), ["s.rd"], "{output}");
    }
}
