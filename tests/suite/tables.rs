//! Particles read from tables, charts, and what the command keeps of a run that ends early.

use crate::command::Folder;
use crate::harness::*;

const DOUBLING: &str =
    "species a { count: 1 }\nreact a -> a + a\nmeasure alive = count(over: a)\nrender { frames: 20 }\n";

fn frames(folder: &Folder, name: &str) -> usize {
    gif::Decoder::new(std::fs::File::open(folder.path(name)).unwrap()).unwrap().into_iter().count()
}

fn doublings(last: u32) -> String {
    (0..=last).fold("step,a,alive\n".to_owned(), |rows, step| rows + &format!("{step},{0},{0}\n", 1 << step))
}

fn backends() -> impl Iterator<Item = &'static str> {
    ["--backend cpu"].into_iter().chain(gpu().map(|_| "--backend gpu"))
}

#[test]
fn a_runaway_keeps_its_frames_and_statistics_and_replaces_nothing() {
    for backend in backends() {
        let folder = Folder::with(&format!("{DOUBLING}world {{ size: 32x32; limit: 20 }}"));
        let render = format!("render s.rd --stats s.csv --plot s.png {backend}");
        folder.refuses(&render, 1, "at step 4, the population passed the limit of 20 particles");
        assert_eq!(folder.read("s.csv"), doublings(4));
        assert!(frames(&folder, "s.gif") > 0);

        ["s.csv", "s.gif", "s.png"].into_iter().for_each(|name| folder.write(name, "precious"));
        folder.refuses(&render, 1, "react a -> a + a");
        assert_eq!(["s.csv", "s.gif", "s.png"].map(|name| folder.read(name)), ["precious"; 3]);
        assert_eq!(folder.read("s.partial.csv"), doublings(4));
        let names = ["s.csv", "s.gif", "s.partial.csv", "s.partial.gif", "s.partial.png", "s.png", "s.rd"];
        assert_eq!(folder.list(""), names);

        folder.refuses(&format!("render s.rd -o frames/ {backend}"), 1, "limit");
        assert_eq!(folder.list("frames").len(), 5);
    }
}

#[test]
fn until_ends_runs_statistics_and_renders() {
    let folder = Folder::with(&format!("{DOUBLING}world {{ size: 32x32; until: alive >= 32 }}"));
    for backend in backends() {
        assert!(folder.call(&format!("run s.rd --steps 99 {backend}"), 0).out.starts_with("step 5\na 32\n"));
    }
    folder.call("run s.rd --steps 99 --stats s.csv", 0);
    assert_eq!(folder.read("s.csv"), doublings(5));
    folder.call("render s.rd -o each/ --stats s.csv", 0);
    assert_eq!((folder.list("each").len(), folder.read("s.csv")), (6, doublings(5)));
    // The last frame shows the state in which it ended.
    folder.call("render s.rd -o third/ --every 3 --stats s.csv", 0);
    assert_eq!((folder.list("third").len(), folder.read("s.csv").lines().last()), (3, Some("5,32,32")));
    folder.call("render s.rd -o last.png", 0);
    assert!(folder.path("last.png").exists());
}

#[test]
fn a_dump_read_back_dumps_the_same() {
    let text = |start: &str| {
        format!(
            "world {{ size: 300x70 }}
            species ant[2] {{ {start}; var load = random(); var home = anywhere(); var x = 3; var lost = chance(0.5)
              forward 1; heading += random(9deg) }}
            species mote {{ {start}; var tint = hsl(random(360deg), 1, 0.5); accelerate (normal(), 1e-9) }}"
        )
    };
    let folder = Folder::with(&text("count: 40"));
    folder.call("run s.rd --steps 5 --dump first", 0);
    folder.write("again.rd", text("from: \"first/particles.csv\""));
    for backend in backends() {
        assert_eq!(folder.call(&format!("run again.rd --steps 0 --dump second {backend}"), 0).err, "");
        assert_eq!(folder.read("second/particles.csv"), folder.read("first/particles.csv"));
    }
}

const READER: &str = "world { size: 64x64 }\nspecies ant { from: \"t.csv\"; var load = 9 }\nspecies bee[2] { }";

#[test]
fn columns_come_in_any_order_case_and_dialect() {
    let folder = Folder::with(READER);
    for table in [
        "x,y,load\n1.5,2,3\n40,50,-0.25\n",
        "LOAD,Y,X\r\n3,2,1.5\r\n-0.25,50,40",
        "y\tx\tLoad\n2\t1.5\t3\n50\t40\t-2.5e-1\n",
        "\u{feff}x;y;load\n1,5;2;3\n40;50;-0,25\n",
        "x  y  load\n1.5  2  3\n40 50 -0.25\n\n",
        "\"Species\", x, y, load\nAnt, 1.5, 2, 3\nbee[1], 7, 7,\nant, 40, 50, -0.25\n",
    ] {
        folder.write("t.csv", table);
        folder.call("run s.rd --steps 0 --dump out", 0);
        assert_eq!(folder.read("out/particles.csv"), "species,x,y,load\nant,1.5,2,3\nant,40,50,-0.25\n", "{table}");
    }
}

#[test]
fn a_bad_cell_is_named_by_row_and_column() {
    let folder = Folder::with(READER);
    for (table, words) in [
        ("x,y\n1,2\n3,four\n", "row 3, column `y`"),
        ("x,y,load\n1,2,\n3,4,5\n", "row 2, column `load` is empty"),
        ("x,y,load\n1,2,1e60\n", "row 2, column `load` is too large"),
        ("x,y,load\n1,2,nan\n", "row 2, column `load`"),
        ("x,y\n1,2\n65,2\n", "row 3, column `x` is 65, outside"),
        ("species,x,y\nant,1,2\nanz,1,2\n", "row 3, column `species`: no species is named `anz`"),
        ("x,load\n1,2\n", "there is a column `x` but no `y`"),
    ] {
        folder.write("t.csv", table);
        folder.refuses("run s.rd", 1, words);
    }
}

#[test]
fn a_plot_draws_the_columns_that_are_asked_for() {
    let folder = Folder::with("species a { count: 500 }; species b { }; react a -> b, rate: 0.1; measure t = time ^ 2");
    let plot = |options: &str| {
        folder.call(&format!("run s.rd --steps 30 --plot p.png {options}"), 0);
        std::fs::read(folder.path("p.png")).unwrap()
    };
    let charts = ["", "--plot-y a", "--plot-y b", "--plot-y a,b", "--plot-x a --plot-y b"].map(plot);
    assert!(charts.iter().all(|bytes| png::Decoder::new(std::io::Cursor::new(bytes)).read_info().is_ok()));
    assert_eq!(charts.iter().collect::<std::collections::HashSet<_>>().len(), charts.len());
    assert!(plot("--plot-x step --plot-y a,b,t") == charts[0]);
    folder.refuses("run s.rd --plot q.png --plot-y a,hare", 1, "`hare`");
    folder.refuses("run s.rd --plot q.png --plot-x hare", 1, "`hare`");
    assert_eq!(folder.list(""), ["p.png", "s.rd"]);
}
