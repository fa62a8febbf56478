//! A sweep that is run again, after it ended, was outdated or was cut short.

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::*;
use crate::harness::*;

const FROM_TABLE: &str = r#"
param dose = 2
param start = "a.csv"
world { size: 16x8 }
substrate trail { }
species ant { from: start; wander 1; deposit trail, dose }
render { frames: 2 }
"#;

/// How many runs a sweep into `out` did.
#[track_caller]
fn done(folder: &Folder, options: &str) -> usize {
    let said = folder.call(&format!("sweep s.rd -o out {options}"), 0).err;
    said.split(" done in ").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn it_redoes_just_what_is_outdated_and_ends_as_a_fresh_sweep_would() {
    let folder = Folder::with(FROM_TABLE);
    ["a.csv", "b.csv"].iter().for_each(|name| folder.write(name, "x,y\n1,1\n"));
    let sweep = r#"--vary start="a.csv","b.csv" --vary dose=1,2"#;
    assert_eq!(done(&folder, sweep), 4);
    assert_eq!(done(&folder, &format!("{sweep} --threads 1 --backend cpu")), 0);
    assert_eq!(done(&folder, r#"--vary dose=2,1 --vary start="b.csv","a.csv""#), 0);
    let sweep = format!("{sweep},3");
    assert_eq!(done(&folder, &sweep), 2);

    folder.write("b.csv", "x,y\n1,1\n");
    assert_eq!(done(&folder, &sweep), 0);
    folder.write("b.csv", "x,y\n1,2\n");
    assert_eq!(done(&folder, &sweep), 3);
    folder.write("s.rd", FROM_TABLE.replace("wander 1", "wander 2"));
    assert_eq!(done(&folder, &sweep), 6);
    let sweep = format!("{sweep} --frames 3");
    assert_eq!(done(&folder, &sweep), 6);

    let clips = folder.list("out/clips");
    fs::remove_file(folder.path(&format!("out/clips/{}", clips[0]))).unwrap();
    folder.write(&format!("out/clips/{}", clips[1]), "cut short");
    assert_eq!(done(&folder, &sweep), 2);
    for (from, to) in [("}", ""), (r#""morphogen_run":1"#, r#""morphogen_run":2"#)] {
        let record = folder.list("out/.sweep").into_iter().find(|name| name.ends_with(".json")).unwrap();
        let record = format!("out/.sweep/{record}");
        folder.write(&record, folder.read(&record).replace(from, to));
        assert_eq!(done(&folder, &sweep), 1);
    }
    folder.call(&format!("sweep s.rd -o fresh {sweep}"), 0);
    assert_eq!(contents(&folder, "out"), contents(&folder, "fresh"));
}

#[test]
fn nothing_outdated_is_shown() {
    let folder = Folder::with(COLONY);
    assert_eq!(swept(&folder, "--vary dose=1,2 --seeds 1..2", 0).column("status"), ["ok"; 4]);
    folder.write("s.rd", COLONY.replace("leak = 1", "leak = 0"));
    folder.call("sweep s.rd -o out --vary dose=1,2 --seeds 1..2 --shard 0/4 --no-gather", 1);
    assert_eq!(folder.list("out"), [".sweep", "clips"]);
    let table = swept(&folder, "--vary dose=1,2 --seeds 1..2 --gather", 1);
    assert_eq!(table.column("status"), ["failed", "pending", "pending", "pending"]);
    assert_eq!(table.column("digest"), [""; 4]);
    assert!(!folder.read("out/index.html").contains("clips/"));

    assert_eq!(swept(&folder, "--steps 1", 0).column("laid"), ["20"]);
    assert_eq!(swept(&folder, "--steps 2", 0).column("laid"), ["40"]);
    assert!(!folder.path("out/sheet.png").exists() && !folder.path("out/means.csv").exists());
}

#[test]
fn it_removes_only_its_own_files_and_other_runs_only_when_asked() {
    let folder = Folder::with(COLONY);
    folder.write("index.html", "mine");
    folder.refuses("sweep s.rd -o .", 1, "a sweep did not write the file that is there");
    assert_eq!((folder.read("index.html").as_str(), folder.list("").len()), ("mine", 2));

    let clips = swept(&folder, "--vary dose=1,2,3,4 --seeds 1..2", 0).column("clip").join(" ");
    let clips: Vec<String> = clips.split(' ').map(|clip| format!("out/{clip}")).collect();
    let mine = ["out/notes.txt", "out/clips/best.gif", "out/means.csv", "out/.morphogen-render.tmp", &clips[7]];
    mine.iter().for_each(|name| folder.write(name, "mine"));
    assert!(folder.call("sweep s.rd -o out --vary dose=1 --seeds 1", 0).err.contains("kept 6 clips"));
    assert_eq!(done(&folder, "--vary dose=2 --seeds 1"), 0);
    assert_eq!(done(&folder, "--vary dose=2 --seeds 1 --prune"), 0);
    assert_eq!(folder.list("out/clips").len(), 3);
    assert!(folder.path(&clips[2]).exists() && mine.iter().all(|name| folder.read(name) == "mine"));
}

const MANY: &str = "sweep s.rd --vary dose:8 --seeds 1..3 --frames 12 --threads 2 -o";

fn start(folder: &Folder, options: &str) -> Child {
    folder.command(&format!("{MANY} {options}")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn killing_it_at_random_moments_changes_nothing() {
    let (folder, began) = (Folder::with(COLONY), Instant::now());
    folder.call(&format!("{MANY} calm"), 0);
    let whole = began.elapsed();
    for seed in seeds(3) {
        let (mut dice, out) = (Dice(seed), format!("killed-{seed}"));
        for kill in 1..=4 {
            let mut child = start(&folder, &out);
            std::thread::sleep(whole * dice.below(150 * kill) as u32 / 1000);
            child.kill().unwrap();
            child.wait().unwrap();
        }
        folder.call(&format!("{MANY} {out}"), 0);
        assert_eq!(contents(&folder, &out), contents(&folder, "calm"));
    }
}

#[test]
fn shards_and_whole_sweeps_may_share_a_folder_at_the_same_time() {
    let folder = Folder::with(COLONY);
    folder.call(&format!("{MANY} calm"), 0);
    let shards = ["a --shard 0/3", "a --shard 1/3", "a --shard 2/3", "b", "b", "b --shard 1/2"];
    assert_eq!(shards.map(|it| start(&folder, it)).map(|mut it| it.wait().unwrap().code()), [Some(0); 6]);
    assert_eq!(contents(&folder, "a"), contents(&folder, "calm"));
    assert_eq!(contents(&folder, "b"), contents(&folder, "calm"));

    folder.call(&format!("{MANY} c --shard 1/8"), 0);
    assert_eq!(Table::read(&folder, "c/results.csv").column("run"), ["1", "9", "17"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_is_finished() {
    let folder =
        Folder::with("param last = 1\nworld { size: 8x8; until: step >= last }\nspecies a { count: 9; wander 1 }");
    let sweep = "sweep s.rd -o out --vary last=1,2,1e9 --steps 1000000000 --threads 1";
    let mut child = folder.command(sweep).stderr(Stdio::null()).spawn().unwrap();
    let records = || fs::read_dir(folder.path("out/.sweep")).into_iter().flatten().flatten();
    while records().filter(|it| it.path().extension().is_some_and(|it| it == "json")).count() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    succeeds(&mut shell(&folder, &format!("kill -INT {}", child.id())));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    folder.call(&format!("{sweep} --gather"), 1);
    assert_eq!(Table::read(&folder, "out/results.csv").column("status"), ["ok", "ok", "pending"]);
}
