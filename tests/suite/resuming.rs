//! `--save`, `--resume` and interruptions, through the command.

use crate::command::Folder;
use crate::harness::*;

/// Its frames depend on those before them, through exposure and afterglow, and on `progress`.
const MOULD: &str = "
param pace = 1
param ring = 5
world { size: 32x24 }
substrate trail { blur box: 3; decay 0.05 }
species ant { count: 40; position: in_disc(center, ring); wander pace * (1 + progress); deposit trail, 1 }
react ant -> ant + ant, chance: 0.02, when: step < 9
measure laid = sum(trail)
render { frames: 6; every: 2; skip: 1; draw trail; draw ant; afterglow 0.8 }
";

fn files(folder: &Folder, name: &str) -> Vec<(String, Vec<u8>)> {
    let read = |file: String| (file.clone(), std::fs::read(folder.path(name).join(file)).unwrap());
    folder.list(name).into_iter().map(read).collect()
}

fn other_backend() -> &'static str {
    if gpu().is_some() { "gpu" } else { "oracle" }
}

#[test]
fn a_resumed_run_keeps_its_seed_its_overrides_and_its_table() {
    let folder = Folder::with(MOULD);
    let unbroken = folder.call("run s.rd --steps 12 --seed 5 --set pace=2 --stats whole.csv", 0).out;
    folder.call("run s.rd --steps 4 --seed 5 --set pace=2 --stats a.csv --save c", 0);
    folder.call(&format!("run s.rd --steps 3 --resume c --save c --stats a.csv --backend {}", other_backend()), 0);
    assert_eq!(folder.call("run s.rd --steps 5 --resume c --stats a.csv", 0).out, unbroken);
    assert_eq!(folder.read("a.csv"), folder.read("whole.csv"));
    assert!(folder.call("run s.rd --resume c", 0).out.starts_with("step 11\n"));

    folder.write("later.rd", MOULD.replace("wander pace", "wander (if step < 7 then 2 else 3) * pace"));
    let switched = folder.call("run later.rd --steps 12 --seed 5", 0).out;
    assert_eq!(folder.call("run s.rd --steps 5 --resume c --set pace=3", 0).out, switched);
    let said = folder.call("run s.rd --steps 1 --resume c --set ring=3", 0).err;
    assert!(said.contains("`position` of species `ant` has changed"), "{said}");
}

#[test]
fn a_finished_sequence_can_be_lengthened_and_a_run_can_be_rendered_from_where_it_was_saved() {
    let folder = Folder::with(&MOULD.replace("progress", "0"));
    let pixels = |name: &str| {
        folder.list(name).iter().map(|it| image::open(folder.path(name).join(it)).unwrap()).collect::<Vec<_>>()
    };
    folder.call("render s.rd -o whole/", 0);
    folder.call("render s.rd -o parts/ --frames 2 --save c", 0);
    folder.refuses("render s.rd -o parts/ --resume c", 1, "after 2 frames, so none is left");
    folder.call("render s.rd -o parts/ --frames 6 --resume c", 0);
    assert_eq!(pixels("parts"), pixels("whole"));

    folder.call("run s.rd --steps 8 --save c", 0);
    folder.call("render s.rd -o skipped/ --skip 8", 0);
    folder.call("render s.rd -o resumed/ --resume c", 0);
    assert_eq!(files(&folder, "resumed"), files(&folder, "skipped"));
}

#[test]
fn no_output_replaces_a_checkpoint_and_no_checkpoint_replaces_the_scenario() {
    let folder = Folder::with(MOULD);
    folder.call("run s.rd --steps 1 --save c.gif", 0);
    folder.refuses("run s.rd --save s.rd", 1, "that would overwrite");
    folder.refuses("render s.rd --resume c.gif -o c.gif", 1, "that would overwrite");
    folder.refuses("run s.rd --resume s.rd", 1, "it is not a checkpoint");
    folder.refuses("run s.rd --save nowhere/c", 1, "there is no folder");
    folder.refuses("run s.rd --resume c.gif --set pace=1/0 --save c.gif", 1, "finite");
    folder.call("run s.rd --resume c.gif", 0);
}

#[cfg(unix)]
mod signals {
    use std::io::Read;

    use super::*;

    fn next_call(said: &str) -> String {
        let next = said.lines().find_map(|line| line.strip_prefix("  ")).unwrap_or_else(|| panic!("{said}"));
        shlex::split(next).unwrap()[1..].join(" ")
    }

    /// Interrupts a call part-way, and returns the call that it prints. Its table fills a pipe, so it cannot end first.
    fn interrupted(folder: &Folder, call: &str, signal: &str) -> String {
        let has_rows = |child: &mut std::process::Child| child.stdout.as_mut().unwrap().read(&mut [0]).unwrap() > 0;
        next_call(&folder.interrupt(&format!("{call} --stats /dev/fd/1"), signal, has_rows))
    }

    /// With so wide a table, a few rows fill its buffer.
    fn with_wide_table() -> Folder {
        Folder::with(
            &format!("{MOULD}measure wide = [laid + i / 7 for i in 0..250]").replace("skip: 1;", "skip: 1; loop: 2;"),
        )
    }

    #[test]
    fn an_interrupted_sequence_goes_on_to_the_files_of_an_unbroken_one() {
        let (folder, options) = (with_wide_table(), "--frames 150 --set pace=2 --seed 3");
        folder.call(&format!("render s.rd -o whole/ {options}"), 0);
        // An older render is in the way, and stays whole until the new one is.
        folder.call("render s.rd -o parts/", 0);
        let older = files(&folder, "parts");
        let next = interrupted(&folder, &format!("render s.rd -o parts/ {options}"), "TERM");
        let both = files(&folder, "parts");
        assert!(older.iter().all(|file| both.contains(file)));
        folder.call(&format!("{next} --backend {}", other_backend()), 0);
        assert!(files(&folder, "parts") == files(&folder, "whole"));
    }

    #[test]
    fn the_partial_frames_of_another_render_are_not_taken_up() {
        let folder = with_wide_table();
        folder.write("s.rd", folder.read("s.rd").replace("loop: 2;", ""));
        folder.call("render s.rd -o parts/ --save c", 0);
        let finished = files(&folder, "parts");
        interrupted(&folder, "render s.rd -o parts/ --frames 150 --set pace=3", "INT");
        folder.call("render s.rd -o parts/ --frames 7 --resume c", 0);
        let now = files(&folder, "parts");
        assert!(finished.iter().all(|file| now.contains(file)));
    }

    #[test]
    fn an_interrupted_animation_is_whole_and_its_remainder_goes_beside_it() {
        let folder = with_wide_table();
        let frames = |name: &str| {
            let file = std::io::BufReader::new(std::fs::File::open(folder.path(name)).unwrap());
            let mut reader = png::Decoder::new(file).read_info().unwrap();
            let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
            let count = reader.info().animation_control.unwrap().num_frames;
            (0..count).for_each(|_| _ = reader.next_frame(&mut pixels).unwrap());
            count
        };
        let next = interrupted(&folder, "render s.rd -o a.apng --frames 150", "INT");
        let first = frames("a.apng");
        folder.call(&next, 0);
        assert_eq!((frames("a.apng"), frames(&format!("a.from-{first}.apng"))), (first, 150 - first));
    }

    #[test]
    fn an_interrupted_still_goes_on_to_the_same_end() {
        let folder = with_wide_table();
        folder.call("render s.rd -o whole.png --frames 150", 0);
        let next = interrupted(&folder, "render s.rd -o a.png --frames 150", "INT");
        assert_eq!(
            image::open(folder.path("a.png")).unwrap().width(),
            image::open(folder.path("whole.png")).unwrap().width()
        );
        folder.call(&next, 0);
        assert!(std::fs::read(folder.path("a.png")).unwrap() == std::fs::read(folder.path("whole.png")).unwrap());
    }

    #[test]
    fn an_interrupted_run_goes_on_with_its_own_table_and_not_an_older_one() {
        let folder = with_wide_table();
        folder.call("run s.rd --steps 3 --seed 9 --stats a.csv", 0);
        let has_rows =
            |name: &String| name.ends_with(".tmp") && folder.path(name).metadata().is_ok_and(|it| it.len() > 0);
        let call = "run s.rd --steps 1000000000 --stats a.csv --save c";
        let next = next_call(&folder.interrupt(call, "INT", |_| folder.list("").iter().any(has_rows)));
        let left: u64 = next.split(' ').skip_while(|word| *word != "--steps").nth(1).unwrap().parse().unwrap();
        let resumed = folder.call(&next.replace(&left.to_string(), "2"), 0).out;
        let whole = folder.call(&format!("run s.rd --steps {} --stats whole.csv", 1_000_000_002 - left), 0).out;
        assert!((resumed, folder.read("a.csv")) == (whole, folder.read("whole.csv")));
    }
}

#[test]
fn what_does_not_fit_the_saved_run_is_refused_or_set_aside() {
    let folder = Folder::with(MOULD);
    folder.call("run s.rd --steps 4 --set pace=2 --save c", 0);
    folder.call("run s.rd --steps 9 --seed 3 --stats other.csv", 0);
    let said = folder.call("run s.rd --steps 1 --resume c --stats other.csv", 0).err;
    assert!(said.contains("does not lead up") && folder.read("other.csv").lines().count() == 3, "{said}");
    folder.write("renamed.rd", MOULD.replace("pace", "haste"));
    assert!(folder.call("run renamed.rd --steps 1 --resume c", 0).err.contains("saved with `--set pace=2`"));

    for (wall, status) in [("position.x < 2", 0), ("noise(position, 0, scale: 8) > 0.6", 1)] {
        folder.write("walled.rd", format!("{MOULD}wall {wall}"));
        folder.call("run walled.rd --steps 1 --save c", 0);
        folder.call("run walled.rd --steps 1 --resume c --seed 9", status);
    }
    folder.write("loop.rd", MOULD.replace("skip: 1", "loop: 2"));
    folder.call("render loop.rd -o loop/ --save c --depth 16", 0);
    folder.refuses("render loop.rd -o loop/ --resume c --frames 9", 1, "faded for a loop of 6 frames");
    folder.call("render s.rd -o eight.gif --resume c", 0);
    folder.write("ends.rd", MOULD.replace("32x24", "32x24; until: step == 4"));
    folder.call("render ends.rd --save c", 0);
    folder.refuses("render ends.rd --resume c", 1, "no frame is left");
}
