//! Which runs a sweep has, and what its tables say of them.

use morphogen::Simd;

use super::*;
use crate::harness::*;

#[test]
fn a_grid_has_a_row_for_each_run_in_a_fixed_order() {
    let folder = Folder::with(COLONY);
    let table = swept(&folder, "--vary ants=3,2*3 --vary turn=10deg..80deg:3 --seeds 4..5 --steps 5", 0);
    assert_eq!(table.header, ["run", "ants", "turn", "seed", "step", "ant", "laid", "digest", "status", "error"]);
    let mut rows = table.rows.iter().zip(0..);
    for ants in [3, 6] {
        for turn in [10, 45, 80] {
            for seed in [4, 5] {
                let alone = seeded(COLONY, seed, &[format!("ants={ants}"), format!("turn={turn}deg")]);
                let (digest, (row, run)) = (agreed(&alone, 5, &[cpu(1, Simd::Auto)]).digest, rows.next().unwrap());
                let right = format!("{run},{ants},{turn},{seed},5,{ants},{},{digest:016x},ok,", ants * 2 * 5);
                assert_eq!(row.iter().collect::<Vec<_>>().join(","), right);
            }
        }
    }
    assert!(rows.next().is_none());
    assert_eq!(folder.list("out"), [".sweep", "index.html", "means.csv", "plot.png", "results.csv"]);
}

#[test]
fn every_back_end_and_any_number_of_threads_give_the_same_folder() {
    let folder = Folder::with(COLONY);
    let options = ["--threads 1", "--threads 5"].into_iter().chain(gpu().map(|_| "--backend gpu --threads 3"));
    for (options, at) in options.zip(0..) {
        folder.call(&format!("sweep s.rd --vary dose:7 -o {at} {options}"), 0);
        assert_eq!(contents(&folder, &at.to_string()), contents(&folder, "0"), "{options}");
    }
}

#[test]
fn ranges_include_both_ends_and_suit_their_params() {
    let folder = Folder::with(&format!("{COLONY}param wind = (0, 0)\nparam tint = red\nparam odds = [1, 2]"));
    let values = |name: &str, values: &str| {
        swept(&folder, &format!("--vary {name}{values} --steps 0"), 0).column(name).join(" ")
    };
    assert_eq!(values("dose", "=0..0.5:6"), "0 0.1 0.2 0.3 0.4 0.5");
    assert_eq!(values("dose", "=1..-1:3,1e-9,1_000"), "1 0 -1 1e-9 1000");
    assert_eq!(values("dose", "=1000.001..1000.002:3"), "1000.001 1000.0015 1000.002");
    assert_eq!(values("dose", "=ants..2*ants:2"), "10 20");
    assert_eq!(values("turn", ":8"), "10 20 30 40 50 60 70 80");
    // A count is whole, and a value that comes up twice runs once.
    assert_eq!(values("ants", "=1..11:4"), "1 4 8 11");
    assert_eq!(values("ants", "=1..3:9,2"), "1 2 3");
    assert_eq!(values("wind", "=(0,0.1)..(1,0.3):3,(5,6)"), "(0, 0.1) (0.5, 0.2) (1, 0.3) (5, 6)");
    assert_eq!(values("odds", "=[3,4],[5,6]"), "[3, 4] [5, 6]");
    assert_eq!(swept(&folder, "--vary tint=#f80,navy,black..white:3 --steps 0", 0).rows.len(), 5);
}

#[test]
fn draws_fill_their_ranges_and_stay_put_when_more_are_added() {
    let folder = Folder::with(COLONY);
    let many = swept(&folder, "--random 200 --steps 0", 0);
    assert_eq!(many.header[1..5], ["ants", "dose", "turn", "seed"]);
    assert_eq!(many.column("ants"), many.column("ant"));
    for (name, low, high) in [("ants", 2.0, 20.0), ("dose", 0.5, 4.0), ("turn", 10.0, 80.0)] {
        let values = many.numbers(name);
        assert!(values.iter().all(|value| (low..=high).contains(value)));
        assert_mean(values.iter().copied(), (low + high) / 2.0);
        assert_mean(values.iter().map(|value| f64::from(u8::from(*value > 0.25 * low + 0.75 * high))), 0.25);
    }
    assert_eq!(swept(&folder, "--random 3 --set ants=2 --steps 0", 0).column("dose"), many.column("dose")[..3]);
    assert_ne!(swept(&folder, "--random 3 --seed 2 --steps 0", 0).column("dose"), many.column("dose")[..3]);

    let crossed = swept(&folder, "--random 3 --vary ants=1,2 --vary dose=8..9 --steps 0", 0);
    assert_eq!(crossed.header[1..4], ["dose", "ants", "seed"]);
    assert_eq!(crossed.column("ants"), ["1", "2", "1", "2", "1", "2"]);
    assert!(crossed.numbers("dose").iter().all(|dose| (8.0..=9.0).contains(dose)));
    assert_eq!(swept(&folder, "--random 50 --vary ants=1..3 --steps 0", 0).rows.len(), 3);
}

#[test]
fn a_failed_run_stops_no_other() {
    let folder = Folder::with(COLONY);
    // One fault shows when the scenario is compiled, and the other when it runs.
    let said = folder.call("sweep s.rd -o out --vary ants=-4..4:2 --vary leak=0,1", 1).err;
    assert!(said.contains("run 2 failed (ants = 4, leak = 0)") && said.contains("1 done in "), "{said}");
    let table = Table::read(&folder, "out/results.csv");
    assert_eq!(table.column("status"), ["failed", "failed", "failed", "ok"]);
    assert_eq!(table.column("ants"), ["-4", "-4", "4", "4"]);
    assert_eq!(table.column("laid"), ["", "", "", "48"]);
    assert!(table.column("error")[2].contains("at step 2"));
    assert_eq!(folder.list("out/clips").len(), 1);
    let again = folder.call("sweep s.rd -o out --vary ants=-4..4:2 --vary leak=0,1", 1).err;
    assert!(again.contains("1 already finished, 3 failed"), "{again}");
}

#[test]
fn a_measure_that_faults_only_on_the_way_fails_no_run() {
    let folder = Folder::with("species a { count: 2 }\nmeasure m = sum(1 / abs(step - 1), over: a)");
    folder.call("run s.rd --steps 5 --stats s.csv", 1);
    let digest = swept(&folder, "--steps 5", 0).column("digest")[0].to_owned();
    assert!(folder.call("run s.rd --steps 5", 0).out.ends_with(&format!("digest {digest}\n")));
}

#[test]
fn columns_are_those_of_all_runs_and_never_share_a_title() {
    let folder = Folder::with(
        "param seed = 1; param digest = 1
         species mote[seed] { count: 2 }; species status { count: digest }; measure run = 7",
    );
    let table = swept(&folder, "--vary seed=1,3,2 --vary digest=5 --steps 1", 0);
    let header =
        "run param.seed param.digest seed step mote[0] mote[1] mote[2] count.status measure.run digest status error";
    assert_eq!(table.header.join(" "), header);
    assert_eq!(table.column("mote[2]"), ["", "2", ""]);
    assert_eq!(table.column("count.status"), ["5"; 3]);
    assert_eq!(table.column("measure.run"), ["7"; 3]);
}

#[test]
fn means_and_deviations_are_those_of_the_seeds() {
    let folder = Folder::with("param p = 0.1\nspecies a { count: 400; if chance(p) { die } }");
    let runs = swept(&folder, "--vary p=0.1,0.5 --seeds 1..3,9 --steps 2", 0).numbers("a");
    let means = Table::read(&folder, "out/means.csv");
    assert_eq!(means.header, ["p", "runs", "mean(a)", "sd(a)"]);
    for (at, runs) in runs.chunks(4).enumerate() {
        let (first, second) = (mean(runs.iter().copied()), mean(runs.iter().map(|it| it * it)));
        assert_near(means.numbers("mean(a)")[at], first, 1e-9);
        assert_near(means.numbers("sd(a)")[at], ((second - first * first) * 4.0 / 3.0).sqrt(), 1e-6);
    }
}

#[test]
fn no_cell_is_a_formula() {
    let folder = Folder::with("");
    folder.write("=1+1.rd", COLONY);
    folder.call("sweep =1+1.rd -o out --vary ants=-2*2,-3,2 --vary leak=0 --steps 4", 1);
    let table = Table::read(&folder, "out/results.csv");
    assert_eq!(table.column("ants"), ["'-2*2", "-3", "2"]);
    assert!(table.column("error")[2].starts_with("'=1+1.rd:"));
}

#[test]
fn a_wrong_call_is_refused_before_any_work() {
    let folder = Folder::with(COLONY);
    for (options, status, words) in [
        ("--vary dose=1..2", 2, "say how many values, as in `dose=1..2:5`"),
        ("--vary dose=0..1:0.1", 2, "the number of values"),
        ("--vary dose=1,,2", 2, "a value is missing"),
        ("--vary dose=1:2:3", 2, "write a range as a..b:n"),
        ("--vary =1,2", 2, "the name of a param"),
        ("--vary dose=1 --vary dose=2", 2, "varied twice"),
        ("--vary dose=1 --set dose=2", 2, "both set and varied"),
        ("--vary dose:1000 --vary turn:1000 --seeds 1..2", 2, "that makes 2000000 runs"),
        ("--seeds 0..18446744073709551615", 2, "at most 1000000 runs"),
        ("--seeds 8..1", 2, "whole numbers from 0 up"),
        ("--seeds 1..2 --seed 3", 2, "leave out --seed"),
        ("--shard 2/2", 2, "shards count from 0"),
        ("--shard 0/2 --seed random", 2, "each shard would pick its own"),
        ("--steps 3 --frames 2", 2, "cannot be used with"),
        ("--vary dise=1,2", 1, "it has `dose`"),
        ("--vary turn=10deg,20", 1, "angle"),
        ("--vary dose=1,(2", 1, "("),
        ("--vary leak:3", 1, "declared with no range"),
        ("--random 2 --set ants=1 --set dose=1 --set turn=0", 1, "no range to draw from"),
        ("--backend cpu --adapter x", 1, "an adapter is named"),
        ("--depth 16", 1, "a GIF has 8 bits a channel"),
    ] {
        folder.refuses(&format!("sweep s.rd {options}"), status, words);
        assert_eq!(folder.list(""), ["s.rd"], "{options}");
    }
}
