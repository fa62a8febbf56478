//! The contact sheet, the plot and the page.

use image::RgbImage;

use super::*;

/// One flat colour, which only the last frame has.
const SWATCH: &str = "
param r = 0; param g = 0
world { size: 4x4 }
render { frames: 3; draw rgb(r, g, if step == 2 then 1 else 0) }
";

fn picture(folder: &Folder, name: &str) -> RgbImage {
    image::open(folder.path(name)).unwrap().into_rgb8()
}

/// The top left corner of a large patch of this colour.
#[track_caller]
fn corner(sheet: &RgbImage, color: [u8; 3]) -> (u32, u32) {
    let patch: Vec<_> = sheet.enumerate_pixels().filter(|it| it.2.0 == color).collect();
    assert_eq!(patch.len(), 256 * 256, "{color:?}");
    (patch[0].0, patch[0].1)
}

#[test]
fn two_params_read_as_a_grid_of_last_frames() {
    let folder = Folder::with(SWATCH);
    folder.call("sweep s.rd -o out --vary r=0,1 --vary g=0,0.2,1", 0);
    let sheet = picture(&folder, "out/sheet.png");
    let [top, bottom] = [0, 255].map(|r| [0, 51, 255].map(|g| corner(&sheet, [r, g, 255])));
    for (top, bottom) in top.iter().zip(bottom) {
        assert!(top.0 == bottom.0 && top.1 < bottom.1);
    }
    assert!(top.is_sorted() && top.iter().all(|it| it.1 == top[0].1));
    // Each row and each column has its heading.
    let is_lettered = |x: std::ops::Range<u32>, y: std::ops::Range<u32>| {
        sheet.enumerate_pixels().any(|it| x.contains(&it.0) && y.contains(&it.1) && it.2.0[0] > 150)
    };
    assert!([top[0], bottom[0]].iter().all(|&(x, y)| is_lettered(0..x, y..y + 256)));
    assert!(top.iter().all(|&(x, y)| is_lettered(x..x + 256, y - 25..y)));
}

#[test]
fn a_sheet_of_a_thousand_runs_is_no_larger_than_a_photograph() {
    let folder = Folder::with(SWATCH);
    folder.call("sweep s.rd -o out --vary r=0..1:25 --vary g=0..1:40 --gather", 1);
    let (width, height) = image::image_dimensions(folder.path("out/sheet.png")).unwrap();
    assert!(width * height < 16_000_000 && width > 40 * 100 && height > 25 * 100, "{width}x{height}");
}

#[test]
fn the_plot_shows_the_mean_within_its_spread() {
    // The seeds give 1 and 3, whatever `x` is, so the band reaches from 2 - √2 to 2 + √2.
    let folder = Folder::with("param x = 0; param draw = random(); measure m = if draw < 0.5 then 1 else 3");
    let table = swept(&folder, "--seeds 1..12 --steps 0", 0);
    let seed = |value| table.column("seed")[table.column("m").iter().position(|it| *it == value).unwrap()];
    swept(&folder, &format!("--vary x=0..1:30 --seeds {},{} --steps 0", seed("1"), seed("3")), 0);
    let plot = picture(&folder, "out/plot.png");
    let column: Vec<[u8; 3]> = (0..plot.height()).map(|y| plot.get_pixel(plot.width() / 2 + 9, y).0).collect();
    let band: Vec<usize> = (0..column.len()).filter(|&y| column[y][2] > column[y][0].saturating_add(20)).collect();
    let line = *band.iter().min_by_key(|&&y| column[y][0]).unwrap();
    assert!(band.len() > 250 && column[line][0] < 60 && line.abs_diff(band[band.len() / 2]) <= 2, "{line} in {band:?}");
}

#[cfg(unix)]
#[test]
fn the_page_has_the_command_that_does_each_run_again_and_no_markup_of_the_users() {
    let folder = Folder::with("");
    let file = "<img src=x> & \"it's\" $HOME.rd";
    folder.write(file, COLONY);
    for work in ["--frames 3 --size 24x12 --fps 10", "--steps 3"] {
        let mut sweep = folder.command(&format!("sweep -o out --seeds 1,2 {work}"));
        sweep.args([file, "--vary", "dose=if 1 <leak then 3 else 1, -1 // </code><b>", "--set", "turn = 1rad"]);
        succeeds(&mut sweep);
        let (page, table) = (folder.read("out/index.html"), Table::read(&folder, "out/results.csv"));
        assert!(["<img src=x", "<leak", "<b>", "http"].iter().all(|text| !page.contains(text)));
        let commands: Vec<_> = page.split("<code>").skip(1).map(|it| it.split_once("</code>").unwrap().0).collect();
        assert_eq!(commands.len(), 4);
        for (run, command) in commands.into_iter().enumerate() {
            let printed = succeeds(&mut shell(&folder, &html_escape::decode_html_entities(command))).stdout;
            if work.starts_with("--steps") {
                assert!(printed.ends_with(format!("digest {}\n", table.column("digest")[run]).as_bytes()));
            } else {
                let (read, clip) =
                    (|name: String| std::fs::read(folder.path(&name)).unwrap(), table.column("clip")[run]);
                assert!(read(format!("run-{run}.gif")) == read(format!("out/{clip}")));
                assert!(page.contains(&format!(r#"<img src="{clip}" width="24" height="12" loading="lazy""#)));
            }
        }
    }
}

#[test]
fn scenarios_rendered_side_by_side_equal_those_rendered_alone() {
    let folder = Folder::with("species");
    for (name, more) in [("a", "loop: 2"), ("b", "afterglow 0.5"), ("c", "skip: 3")] {
        folder.write(&format!("{name}.rd"), COLONY.replace("every: 2", more));
        folder.call(&format!("render {name}.rd -o alone-{name}.gif --max-bytes 1MB"), 0);
    }
    for threads in [1, 2, 9] {
        folder.call(&format!("render a.rd s.rd b.rd c.rd --max-bytes 1MB --threads {threads}"), 1);
        let mut files = contents(&folder, ".");
        for name in ["a.gif", "b.gif", "c.gif"] {
            assert_eq!(files.remove(name), Some(files[&format!("alone-{name}")]));
            std::fs::remove_file(folder.path(name)).unwrap();
        }
    }
}
