//! Each way in which an editor saves, and what the run makes of it.

use std::fs;
use std::io::Write;

use super::*;

/// Every version so far has taken over the first run, and its particles.
#[track_caller]
fn assert_carried_on(preview: &Preview) {
    assert_eq!((preview.frame["run"].as_u64(), preview.measure("oldest")), (Some(1), preview.step()));
}

#[test]
fn saving_in_place_by_rename_and_by_deleting_all_carry_the_run_on() {
    let folder = Folder::with(CLOCK);
    let mut preview = Preview::of(&folder);
    folder.write("s.rd", clock(2));
    preview.until_version(2);

    folder.write("s.rd.new", clock(3));
    fs::rename(folder.path("s.rd.new"), folder.path("s.rd")).unwrap();
    preview.until_version(3);

    fs::rename(folder.path("s.rd"), folder.path("s.rd~")).unwrap();
    folder.write("s.rd", clock(4));
    preview.until_version(4);

    fs::remove_file(folder.path("s.rd")).unwrap();
    preview.until("the file is missed", |it| it.fault().contains("cannot read s.rd"));
    folder.write("s.rd", format!("\u{feff}{}", clock(5).replace('\n', "\r\n")));
    preview.until_version(5);
    preview.until("the fault is gone", |it| it.fault().is_empty() && it.notice().starts_with("reloaded at step"));
    assert_carried_on(&preview);
}

/// The first part is a sound scenario with no species, which would end the particles.
#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_half_written_is_not_taken_up() {
    let folder = Folder::with(CLOCK);
    let (mut preview, text) = (Preview::of(&folder), clock(2));
    let mut file = fs::File::create(folder.path("s.rd")).unwrap();
    for part in <[&str; 2]>::from(text.split_at(text.find("species").unwrap())) {
        let step = preview.step();
        preview.until("some steps", |it| it.step() > step + 3.0);
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    preview.until_version(2);
    assert_carried_on(&preview);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_wherever_it_is_pointed_and_a_folder_may_be_replaced() {
    let folder = Folder::with("");
    let link = |target: &str| {
        std::os::unix::fs::symlink(target, folder.path("link.new")).unwrap();
        fs::rename(folder.path("link.new"), folder.path("s.rd")).unwrap();
    };
    ["a", "b"].into_iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    folder.write("a/real.rd", CLOCK);
    link("a/real.rd");
    let mut preview = Preview::of(&folder);
    folder.write("s.rd", clock(2));
    preview.until_version(2);
    folder.write("a/real.new", clock(3));
    fs::rename(folder.path("a/real.new"), folder.path("a/real.rd")).unwrap();
    preview.until_version(3);
    folder.write("b/other.rd", clock(4));
    link("b/other.rd");
    preview.until_version(4);

    fs::rename(folder.path("b"), folder.path("old")).unwrap();
    fs::create_dir(folder.path("b")).unwrap();
    for version in [5, 6] {
        folder.write("b/other.rd", clock(version));
        preview.until_version(version);
    }
    assert_carried_on(&preview);
}

#[test]
fn the_last_of_a_burst_of_saves_wins_and_memory_stays_flat() {
    // Each version holds 4 MB, so keeping even one in ten would show.
    let text = |version: u32| {
        clock(version)
            .replace("size: 16x12 }\nspecies", "size: 1024x1024 }\nsubstrate land { }\nspecies")
            .replace("size: 16x12 }", "size: 16x12; draw dot }")
    };
    let folder = Folder::with(&text(1));
    let mut preview = Preview::of(&folder);
    let memory = |preview: &Preview| {
        let (mut system, id) = (sysinfo::System::new().unwrap(), sysinfo::Pid::from_u32(preview.process.0.id()));
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[id]), true);
        system.process(id).unwrap().memory()
    };
    let mut sizes = Vec::new();
    for first in [1000, 2000] {
        (first..first + 200).for_each(|version| folder.write("s.rd", text(version)));
        preview.until_version(first + 199);
        for version in first + 200..first + 230 {
            folder.write("s.rd", text(version));
            preview.until_version(version);
        }
        sizes.push(memory(&preview));
    }
    assert!(sizes[1] < sizes[0] + 16_000_000, "{sizes:?}");
    assert_carried_on(&preview);
}

#[test]
fn a_broken_save_leaves_the_last_good_version_running() {
    let folder = Folder::with(CLOCK);
    let mut preview = Preview::of(&folder);
    let breaks = [("wandr 1", "wandr"), ("age = 1 / (age - age)", "finite")];
    for (rule, words) in breaks {
        folder.write("s.rd", clock(2).replace("wander 1", rule));
        preview.until(words, |it| it.fault().contains(words));
        let step = preview.step();
        preview.until("more steps", |it| it.step() > step);
        assert_eq!((preview.measure("version"), preview.state["faults"][0]["line"].as_u64()), (1.0, Some(5)));
        assert!(folder.read("log").contains(rule));
    }
    folder.write("s.rd", clock(3));
    preview.until("it is mended", |it| it.measure("version") == 3.0 && it.fault().is_empty());
    assert_carried_on(&preview);
}

#[test]
fn a_new_start_is_explained() {
    let folder = Folder::with("species");
    let mut preview = Preview::of(&folder);
    assert!(!preview.fault().is_empty() && preview.state["live"].is_null());
    folder.write("s.rd", CLOCK.replace("wander 1", "age += 0 * log(4 - step)"));
    preview.until("a later fault", |it| it.state["stopped"] == true && it.fault().starts_with("at step 4"));
    folder.write("s.rd", CLOCK);
    preview.until("a restart", |it| it.notice() == "restarted, because a fault had stopped the run");
    folder.write("s.rd", CLOCK.replace("many = 3", "many = 4"));
    preview.until("a restart", |it| it.notice() == "restarted, because `count` of species `dot` changed");
    preview.until("four dots", |it| it.frame["counts"][0][1] == 4);
}

#[test]
fn the_files_that_a_scenario_reads_are_watched_even_before_they_exist() {
    let folder = Folder::with("species dot { from: \"data/p.csv\" }\nmeasure version = sum(position.x, over: dot)");
    fs::create_dir(folder.path("data")).unwrap();
    let mut preview = Preview::start(&folder, "s.rd --port 0 --size 8x8");
    assert!(preview.fault().contains("cannot read data/p.csv"));
    for version in [2, 3] {
        folder.write("data/p.csv", format!("x,y\n{version},1\n"));
        preview.until_version(version);
    }
}

#[test]
fn the_output_is_rendered_on_each_save_and_a_render_in_flight_is_cancelled() {
    let folder = Folder::with(&CLOCK.replace("frames: 3", "frames: 3; every: 900_000_000"));
    let mut preview = Preview::start(&folder, "s.rd --port 0 -o out.gif --backend cpu");
    preview.until("a render", |it| it.state["renders"][0][0] == "out.gif");
    for version in [2, 3] {
        folder.write("s.rd", clock(version));
        folder.call("render s.rd -o right.gif", 0);
        eventually("the output", || {
            (fs::read(folder.path("out.gif")).ok() == fs::read(folder.path("right.gif")).ok()).then_some(())
        });
    }
    assert_eq!(folder.list(""), ["log", "out.gif", "right.gif", "s.rd"]);
}
