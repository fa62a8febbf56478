use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::Path;

use tempfile::tempdir;

use super::{Clip, Encoder, Frame, OutputError, StagedFile, write_npy};

pub fn noise(key: u32) -> u32 {
    (0..3).fold(key, |bits, _| (bits ^ bits >> 15).wrapping_add(1).wrapping_mul(0x2c1b_3c6d)) >> 8
}

pub fn clip(width: u32, height: u32, frames: u32) -> Clip {
    Clip { background: [10, 20, 30], ..Clip::new(width, height, frames) }
}

pub fn picture(width: u32, height: u32, colour: impl Fn(u32, u32) -> [u8; 3]) -> Frame {
    let pixels = (0..width * height).map(|n| colour(n % width, n / width)).map(|[r, g, b]| [r, g, b, 255]).collect();
    Frame { width, height, pixels, deep: Vec::new() }
}

fn start(path: &Path, clip: &Clip, frames: &[Frame]) -> Encoder {
    let mut encoder = Encoder::create(path, clip).unwrap();
    for (frame, number) in frames.iter().zip(0..) {
        if encoder.wants(number) {
            encoder.push(frame.clone()).unwrap();
        }
    }
    encoder
}

pub fn encode(path: &Path, clip: &Clip, frames: &[Frame]) {
    start(path, clip, frames).finish(crate::Existing::Replace).unwrap();
}

fn frames(count: u8) -> Vec<Frame> {
    (0..count).map(|t| picture(5, 3, |x, y| [x as u8, y as u8, t])).collect()
}

fn read_png(path: &Path) -> Frame {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    picture(info.width, info.height, |x, y| bytes.as_chunks().0[(y * info.width + x) as usize])
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn encoders_and_errors_cross_threads() {
    fn check<E: Send, F: Send + Sync>() {}
    check::<Encoder, OutputError>();
}

#[test]
fn a_still_is_the_last_frame() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("100%.PNG");
    let encoder = start(&path, &clip(5, 3, 3), &frames(3));
    assert_eq!([0, 1, 2].map(|frame| encoder.wants(frame)), [false, false, true]);
    encoder.finish(crate::Existing::Replace).unwrap();
    assert_eq!(read_png(&path), frames(3)[2]);
}

#[test]
fn a_sequence_is_named_by_its_pattern_and_may_end_early() {
    let cases = [("a/b/", "a/b/0011.png"), ("", "0011.png"), (".", "0011.png"), ("a/%03d.png", "a/011.png")];
    for (pattern, last) in cases.into_iter().chain([("f%d.Png", "f11.Png")]) {
        let folder = tempdir().unwrap();
        encode(&folder.path().join(pattern), &clip(5, 3, 99), &frames(12));
        let last = folder.path().join(last);
        assert_eq!(read_png(&last), frames(12)[11]);
        assert_eq!(names(last.parent().unwrap()).len(), 12);
    }
}

#[test]
fn a_shorter_sequence_removes_only_our_stale_frames() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    encode(&at(""), &clip(5, 3, 5), &frames(5));
    fs::write(at("0003.png"), "theirs").unwrap();
    fs::copy(at("0004.png"), at("0009.png")).unwrap();
    fs::copy(at("0004.png"), at("4.png")).unwrap();
    encode(&at("0007.png"), &clip(5, 3, 1), &frames(1));
    encode(&at(""), &clip(5, 3, 2), &frames(2));
    assert_eq!(names(folder.path()), ["0000.png", "0001.png", "0003.png", "0007.png", "0009.png", "4.png"]);
}

#[test]
fn an_abandoned_output_leaves_no_trace() {
    let folder = tempdir().unwrap();
    let old = ["x.apng", "x.gif", "x.png"];
    for name in old {
        fs::write(folder.path().join(name), "old").unwrap();
    }
    for name in ["x.gif", "x.png", "x.apng", "", "new/deeper/", "new.gif"] {
        drop(start(&folder.path().join(name), &clip(5, 3, 20), &frames(20)));
        assert_eq!(names(folder.path()), old);
    }
    assert!(old.iter().all(|name| fs::read(folder.path().join(name)).unwrap() == b"old"));
}

#[test]
fn refusals_name_the_path_and_the_cause() {
    let folder = tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("folder.gif")).unwrap();
    fs::create_dir(at("f1.png")).unwrap();
    fs::write(at("photo1.png"), "theirs").unwrap();
    let locked = File::create(at("locked.png")).unwrap();
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    locked.set_permissions(permissions).unwrap();

    let plain = clip(5, 3, 2);
    for (name, clip, message) in [
        ("x.bmp", &plain, "x.bmp`: `.bmp` is not a known format; use `.gif`, `.png`, `.apng`"),
        ("x", &plain, "x`: it has no extension; use `.gif`"),
        ("x.MP4", &clip(16_385, 2, 1), "x.MP4`: an MP4 has 1 to 16384 pixels a side"),
        ("photo%d.png", &plain, "photo1.png`: the file there is not a frame that Morphogen wrote"),
        ("%d-%d.png", &plain, "more than one place for the frame number"),
        ("x.gif", &clip(65_536, 3, 1), "x.gif`: a GIF has 1 to 65535 pixels a side, and this is 65536x3"),
        ("new/", &clip(5, 0, 1), "a PNG has 1 to 2147483647 pixels a side"),
        ("x.png", &clip(5, 3, 0), "x.png`: there are no frames"),
        ("x.gif", &Clip { fps: 0.0, ..plain.clone() }, "a GIF cannot play at 0 frames a second"),
        ("x.gif", &Clip { fps: f64::NAN, ..plain.clone() }, "a GIF cannot play at NaN frames a second"),
        ("missing/x.gif", &plain, "x.gif`: there is no folder `"),
        ("folder.gif", &plain, "folder.gif`: it is a folder"),
        ("f%d.png", &plain, "f1.png`: it is a folder"),
        ("locked.png", &plain, "locked.png`: it is read-only"),
        ("locked.png/", &plain, "locked.png/`: not a directory"),
    ] {
        let error = Encoder::create(&at(name), clip).err().expect(name).to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(names(folder.path()), ["f1.png", "folder.gif", "locked.png", "photo1.png"]);
}

#[test]
fn frames_must_match_the_clip() {
    let folder = tempdir().unwrap();
    let mut encoder = start(&folder.path().join("x.gif"), &clip(3, 5, 1), &[]);
    assert!(matches!(encoder.push(frames(1).remove(0)), Err(OutputError::FrameSize { .. })));
    assert!(matches!(encoder.finish(crate::Existing::Replace), Err(OutputError::NoFrames { .. })));
}

fn stage(path: &Path) -> Result<(), OutputError> {
    let mut file = StagedFile::create(path)?;
    file.write_all(b"new").unwrap();
    file.commit(crate::Existing::Replace)
}

#[test]
fn a_staged_file_replaces_its_target() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("x.csv");
    fs::write(&path, "old and longer").unwrap();
    stage(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(names(folder.path()), ["x.csv"]);
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn modes_are_ordinary_or_kept() {
        let folder = tempdir().unwrap();
        let [plain, staged] = ["plain", "staged"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "old").unwrap();
        stage(&staged).unwrap();
        assert_eq!(mode(&staged), mode(&plain));
        fs::set_permissions(&staged, PermissionsExt::from_mode(0o604)).unwrap();
        stage(&staged).unwrap();
        assert_eq!(mode(&staged), 0o604);
    }

    #[test]
    fn links_are_written_through() {
        let folder = tempdir().unwrap();
        let at = |name| folder.path().join(name);
        symlink("target", at("link")).unwrap();
        for _dangling in [true, false] {
            stage(&at("link")).unwrap();
            assert!(at("link").is_symlink());
            assert_eq!(fs::read(at("target")).unwrap(), b"new");
        }
        symlink("loop", at("loop")).unwrap();
        assert!(stage(&at("loop")).is_err());
    }

    #[test]
    fn a_frame_keeps_its_mode_and_its_link() {
        let folder = tempdir().unwrap();
        let at = |name| folder.path().join(name);
        encode(&at(""), &clip(5, 3, 2), &[frames(3).remove(2), frames(3).remove(2)]);
        fs::set_permissions(at("0000.png"), PermissionsExt::from_mode(0o604)).unwrap();
        fs::rename(at("0001.png"), at("target")).unwrap();
        symlink("target", at("0001.png")).unwrap();
        encode(&at(""), &clip(5, 3, 2), &frames(2));
        assert_eq!(fs::metadata(at("0000.png")).unwrap().permissions().mode() & 0o777, 0o604);
        assert_eq!([read_png(&at("0000.png")), read_png(&at("target"))], frames(2)[..]);
    }

    #[test]
    fn a_descriptor_is_written_directly() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut reader = file.reopen().unwrap();
        file.write_all(b"old ").unwrap();
        stage(Path::new(&format!("/dev/fd/{}", file.as_raw_fd()))).unwrap();
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        assert_eq!(text, "old new");
    }

    #[test]
    fn a_pipe_is_written_directly_and_its_failure_is_reported() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("x.gif");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        let encoder = std::thread::scope(|scope| {
            scope.spawn(|| drop(File::open(&path).unwrap()));
            start(&path, &clip(5, 3, 2), &frames(2))
        });
        assert!(encoder.finish(crate::Existing::Replace).unwrap_err().to_string().ends_with("x.gif`: broken pipe"));
        assert!(!path.is_file());
    }
}

#[test]
fn npy_has_an_aligned_header_and_little_endian_values() {
    let mut bytes = Vec::new();
    write_npy(&mut bytes, &[1, 2], &[1.0, -2.0]).unwrap();
    let header = format!("{:117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1,2,)}");
    assert_eq!(bytes, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), b"\0\0\x80\x3f\0\0\0\xc0"].concat());
    assert!(write_npy(&mut bytes, &[3], &[1.0]).is_err());
}
