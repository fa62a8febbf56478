//! Reaction tables and their particle files.

use super::*;

#[test]
fn an_imported_predator_prey_table_stays_in_the_bands() {
    crate::kinetics::assert_in_the_predator_prey_bands(&imported("hunt.csv", sample("hunt.csv")).source);
}

#[test]
fn each_row_has_its_meaning() {
    let table = "spontaneous,0,1,0.25\ndeath,2,0.5\nbirth,3,0.1\n3,4,5,1\n\
                 diffusion,0,0\ndiffusion,1,0\ndiffusion,2,0\ndiffusion,3,0\ndiffusion,4,0\ndiffusion,5,0";
    let counts = ["species0_count=4000", "species2_count=4000", "species3_count=4000"];
    let [before, state] = [4, 5].map(|steps| after(&imported("t.csv", table), steps, &counts));
    assert_eq!(["species0", "species2", "species4"].map(|it| before.get(it)), [4000.0, 4000.0, 50.0]);
    assert_binomial(state.get("species1") - 50.0, 4000.0, 0.25);
    assert_binomial(state.get("species2"), 4000.0, 0.5);
    assert_binomial(state.get("species3") - 4000.0, 4000.0, 0.1);
    assert_eq!([state.get("species4"), state.get("species5")], [0.0, 100.0]);
}

#[test]
fn every_way_of_saving_gives_the_same_scenario() {
    let clean = sample("hunt.csv");
    let each = |change: &dyn Fn(&str) -> String| clean.lines().map(|line| change(line) + "\n").collect::<String>();
    let quoted = |line: &str| line.split(',').map(|cell| format!("\"{cell}\"")).collect::<Vec<_>>().join(",");
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace(',', " "),
        clean.replace(',', " , "),
        clean.replace("birth", "BIRTH").replace("color", "Colour").replace("diffusion", "Diffusion"),
        each(&|line| format!(",{line},,\n,,,,")),
        each(&|line| format!("{line} # a remark, with 2 parts")),
        each(&quoted),
        format!("Hunting in 2024,,\nkind,species,value\n# a \"quote, \"left open\n{clean}"),
        clean.lines().rev().collect::<Vec<_>>().join("\n"),
    ] {
        assert_eq!(imported("hunt.csv", &text).source, imported("hunt.csv", &clean).source, "{text}");
    }
}

#[test]
fn names_stay_text() {
    let names = [
        ("red fox", "red_fox"),
        ("red-fox", "red_fox_2"),
        ("if", "if_"),
        ("size", "size_"),
        ("nothing", "nothing_"),
        ("react", "react_"),
        ("reach", "reach"),
        ("2nd", "s2nd"),
        ("λύκος", "λύκος"),
        ("🦊", "s"),
        ("=cmd()", "cmd"),
        ("\"a\nspecies b { count: 9 } // \"\"\u{1b}[31m\u{202e}\"", "a_species_b_count_9_31m"),
    ];
    let rows =
        names.iter().zip(0..).map(|((name, _), id)| format!("name,{id},{name}\ndiffusion,{id},1\n0,{id},1,0.5\n"));
    let imported = imported("t.csv", rows.collect::<String>());
    let state = after(&imported, 0, &[]);
    let got: Vec<_> = state.particles.iter().map(|it| it.species.as_str()).collect();
    assert_eq!(got, names.map(|it| it.1));
    assert!(!imported.source.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_particle_file_sets_the_board_and_the_start() {
    let (table, clean) = (sample("hunt.csv"), sample("hunt-start.csv"));
    let with = |particles: &str| try_import("hunt.csv", &table, Some(particles));
    let imported = with(&clean).unwrap();
    let mut hares = after(&imported, 0, &[]).positions("hare");
    hares.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_eq!(hares, [[10.5, 20.25], [390.0, 280.5]]);
    assert!(imported.source.contains("param board = 400x300\n"));
    for text in [
        format!("\u{feff}{}", clean.replace(',', ";").replace('.', ",").replace('\n', ";;\r\n\r\n")),
        clean.replace("300\n", "300\nA run of 2024,,\n\n"),
        clean.replace("300\n", "300\nX,Y,Species,Radius,Diffusion_Rate\n"),
    ] {
        assert_eq!(with(&text).unwrap(), imported, "{text}");
    }

    let uneven = after(&with(&clean.replace("150,1,5,1", "150,1,5,7")).unwrap(), 1, &[]).positions("fox")[0];
    assert_near((uneven[0] - 200.0).hypot(uneven[1] - 150.0), 7.0, 1e-3);
    for (text, words) in [
        (clean.replace("390", "401"), "row 3, column `x` must be from 0 to 400, not 401"),
        (clean.replace("150,1", "150,2"), "row 4, column `species` holds 2, which has no `diffusion` row"),
        (clean.replace("width", "wide"), "no line like `# width=800 height=600`"),
    ] {
        let error = with(&text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_row_that_cannot_be_read_is_refused_by_line() {
    for (row, words) in [
        ("brith,0,0.1", "t.csv:3:1: `brith` starts no row"),
        ("birth,0", "t.csv:3:1: this row needs 3 cells, and has 2"),
        ("birth,0,0,5", "t.csv:3:1: this row needs 3 cells, and has 4"),
        ("birth,0,1.5", "t.csv:3:9: a chance must be from 0 to 1, not 1.5"),
        ("#REF!,0,0,0.1", "t.csv:3:1: `#REF!` starts no row"),
        ("birth,0,#DIV/0!", "t.csv:3:9: `#DIV/0!` is not a number"),
        ("birth,0,often", "t.csv:3:9: `often` is not a number"),
        ("birth,0.5,0.1", "t.csv:3:7: `0.5` is not the number of a species"),
        ("0,1,0,0.1", "t.csv:3:3: species 1 has no `diffusion` row"),
        ("color,0,0,300,0", "t.csv:3:11: a colour must be from 0 to 255"),
        ("diffusion,0,2", "t.csv:3:1: this contradicts an earlier row"),
        ("death,0,0.2", "t.csv:3:1: this reaction is given twice"),
        ("name,0,\"open", "row 3 opens a quote"),
    ] {
        assert_refused("t.csv", format!("diffusion,0,1\ndeath,0,0.1\n{row}\n"), words);
    }
    // A first row is no title if it has the numbers of a rule.
    assert_refused("t.csv", "nmae,0,fox\ndiffusion,0,1\n", "t.csv:1:1");
    assert_refused("t.csv", "brith,0,0.1\ndiffusion,0,1\n", "t.csv:1:1");
    assert_refused("t.csv", "birth;0;0.1\ndiffusion,0,1\ndeath,0,0.1", "t.csv:1:1");
    assert_refused("t.csv", " \n", "it is empty");
}
