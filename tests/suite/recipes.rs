//! `new` and `list`: scenarios from the gallery, and from the pictures that carry them.

use std::fs;

use crate::command::{ANTS, Folder};
use crate::formats::has_ffmpeg;
use crate::gallery::scenarios_in;
use crate::harness::*;

fn pixels(folder: &Folder, name: &str) -> Vec<u8> {
    image::open(folder.path(name)).unwrap().into_bytes()
}

#[test]
fn every_output_gives_back_a_scenario_that_renders_the_same_picture() {
    // Each of these marks means something to ffmpeg, to JSON or to a shell, and the text spans several GIF blocks.
    let comment = format!("// -i a=b; #c \\ \"é\" $(d) %d {}\\\n", "long ".repeat(100));
    let folder = Folder::with(&format!("{comment}{ANTS}"));
    let options = "--set ants=3*7 --seed 99 --frames 3 --every 5 --skip 2 --fps 12.5 --size 48x24";
    folder.call(&format!("render s.rd -o right.png {options}"), 0);
    let videos = has_ffmpeg().then_some(["a.mp4", "a.webm"]).into_iter().flatten();
    for output in ["a.gif", "a.png", "a.apng", "frames/"].into_iter().chain(videos) {
        folder.call(&format!("render s.rd -o {output} {options}"), 0);
        let picture = output.replace('/', "/0001.png");
        assert_eq!(folder.call(&format!("new again --from {picture}"), 0).out, "wrote again.rd\n");
        assert!(folder.read("again.rd").starts_with(&comment) && folder.read("again.rd").contains("fps: 12.5"));
        folder.call("render again.rd -o again.png", 0);
        assert!(pixels(&folder, "again.png") == pixels(&folder, "right.png"), "{output}");
        fs::remove_file(folder.path("again.rd")).unwrap();
    }
}

#[test]
fn no_output_names_a_folder_and_new_says_which_files_are_needed() {
    let (home, folder) = (Folder::with(""), Folder::with(""));
    fs::create_dir(home.path("secret")).unwrap();
    let at = |name| home.path("secret").join(name).display().to_string();
    for name in ["one.png", "two.png"] {
        fs::copy(in_repository("scenarios/logo.png"), at(name)).unwrap();
    }
    let [scenario, one, two, unread] = ["secret.rd", "one.png", "two.png", "unread.png"].map(at);
    let source = format!(
        "// From {one}\nparam other = \"{unread}\"\nworld {{ size: 32x24 }}\n\
         substrate s {{ start: image(\"{one}\") + image(other) }}\nrender {{ frames: 2 }}"
    );
    fs::write(&scenario, source).unwrap();
    let videos = has_ffmpeg().then_some(["secret.mp4", "secret.webm"]).into_iter().flatten();
    for output in ["secret.gif", "secret.png", "secret.apng"].into_iter().chain(videos).map(at) {
        folder.call(&format!("render {scenario} --set other=\"{two}\" -o {output}"), 0);
        assert!(!fs::read(&output).unwrap().windows(6).any(|it| it == b"secret"), "{output}");
    }
    let said = folder.call(&format!("new --from {}", at("secret.gif")), 0).err;
    assert!(said.contains("needs `one.png`") && said.contains("needs `two.png`") && !said.contains("unread"), "{said}");
    for name in ["one.png", "two.png"] {
        fs::copy(at(name), folder.path(name)).unwrap();
    }
    folder.call("render secret.rd -o again.png", 0);
    assert!(pixels(&folder, "again.png") == pixels(&home, "secret/secret.png"));
}

#[test]
fn what_no_file_can_hold_is_given_as_options() {
    let folder = Folder::with(ANTS);
    folder.call("render s.rd -o a.gif --seed 18446744073709551615 --max-bytes 2MB", 0);
    let said = folder.call("new --from a.gif", 0).err;
    assert!(said.contains("`morphogen render a.rd --seed 18446744073709551615 --max-bytes 2000000`"), "{said}");
    assert!(folder.read("a.rd").contains("--seed 18446744073709551615"));
}

/// Every later release must read this picture, so it is never rendered again.
#[test]
fn a_picture_of_format_one_is_still_read() {
    let folder = Folder::with("");
    fs::copy(in_repository("tests/suite/pictures/format-1.gif"), folder.path("old.gif")).unwrap();
    folder.call("new --from old.gif", 0);
    let right = "// Kept as format 1.\nparam ants = 12 in 1..50\nworld { seed: 5; size: 16x8 }\n\
                 species ant { count: ants; forward 1 }\nrender { size: 32x16; every: 2; skip: 1; fps: 10; frames: 2 }\n";
    assert_eq!(folder.read("old.rd"), right);
    folder.call("check old.rd", 0);
}

#[test]
fn the_whole_gallery_is_listed_and_each_preset_comes_with_its_files() {
    let folder = Folder::with("");
    let (listed, paths) = (folder.call("list", 0).out, scenarios_in("scenarios"));
    assert_eq!(listed.lines().count(), paths.len());
    for path in paths {
        let (name, source) = (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let opening = source.lines().next().unwrap().trim_start_matches("// ");
        assert!(listed.lines().any(|line| line.starts_with(&format!("{name} ")) && line.contains(opening)), "{name}");
        folder.call(&format!("new made/ --from {name}"), 0);
        assert_eq!(folder.read(&format!("made/{name}.rd")), source);
        if source.contains('"') {
            folder.call(&format!("check made/{name}.rd"), 0);
        }
    }
}

#[test]
fn new_never_overwrites_and_says_what_is_wrong() {
    let folder = Folder::with("mine");
    folder.write("logo.png", "mine");
    for (arguments, words) in [
        ("s", "never overwrites"),
        ("--from dissolving-logo", "`logo.png`: it exists"),
        ("--from fysarum", "did you mean `physarum`"),
        ("--from logo.png", "carries no scenario"),
        ("--from missing.gif", "cannot read missing.gif"),
    ] {
        folder.refuses(&format!("new {arguments}"), 1, words);
    }
    assert_eq!([folder.read("s.rd"), folder.read("logo.png")], ["mine"; 2]);
    assert_eq!(folder.list(""), ["logo.png", "s.rd"]);
    assert_eq!(folder.call("new", 0).out, "wrote physarum.rd\n");
}
