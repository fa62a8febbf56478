use super::*;

const KNOWN: [&str; 5] = ["species", "x", "y", "e", "E"];

fn sheet(text: &str) -> Result<Sheet, String> {
    Sheet::parse(text.into(), &KNOWN)
}

/// The first cell of column `x`, as a number.
fn first_x(text: &str) -> Result<Option<f64>, String> {
    let sheet = sheet(text)?;
    sheet.number(0, sheet.column("x").unwrap())
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    for text in [
        "species,x,y\nred fox,1.5,-2\nhare,,300\n",
        "Y,Species,X\r\n−2,red fox,1.5\r\n3e2,hare,",
        "species;x;y;;\rred fox;1,5;-2;;\r;;;;\rhare;;300\r",
        "sep=;\nFoxes, by species\n\nspecies;x;y\nred fox;1.5;-2\nhare;;300\n",
        "Positions, x, in pixels\nspecies\tx\ty\n red fox \t1,5\t-2\nhare\t\t300\n",
        "species , x , y\n \"red fox\" , \"1,5\" , -2\n# a note\n hare , , +300\n",
        "Foxes by species\n  species   x\ty \n\"red fox\"  1.5  -2 \nhare \"\" 300\n",
        "# species x y\n\"red fox\" 1.5 -2\nhare \"\" 300\n",
        ",species,x,y\n0,red fox,1.5,-2\n1,hare,,300\n",
        "```\n| species | x | y |\n|---|--:|---|\n| red fox | 1.5 | -2 |\n| hare | | 300 |\n```\n",
    ] {
        let sheet = sheet(text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
        let [species, x, y] = ["species", "x", "y"].map(|name| sheet.column(name).unwrap());
        let row = |row| (sheet.text(row, species), sheet.number(row, x).unwrap(), sheet.number(row, y).unwrap());
        let rows: Vec<_> = (0..sheet.rows()).map(row).collect();
        assert_eq!(rows, [("red fox", Some(1.5), Some(-2.0)), ("hare", None, Some(300.0))], "{text:?}");
        assert_eq!(sheet.columns().count(), 3, "{text:?}");
    }
}

#[test]
fn files_are_decoded_and_bounded() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "\u{feff}x\tspecies\r\n4\tλύκος\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(&file, bytes).unwrap();
        let sheet = Sheet::read(file.path(), &KNOWN).unwrap();
        assert_eq!((sheet.column("x"), sheet.text(0, 1)), (Some(0), "λύκος"));
    }
    file.as_file().set_len(MOST_BYTES + 1).unwrap();
    assert_eq!(Sheet::read(file.path(), &KNOWN).unwrap_err(), "the file is larger than 1 GiB, the limit for a table");
}

#[test]
fn an_exact_name_wins() {
    let sheet = sheet("E,e,X,note\n").unwrap();
    assert_eq!(sheet.columns().collect::<Vec<_>>(), ["E", "e", "X", "note"]);
    assert_eq!(["e", "E", "x", "y"].map(|name| sheet.column(name)), [Some(1), Some(0), Some(2), None]);
    assert_eq!(sheet.rows(), 0);
}

#[test]
fn rows_are_numbered_as_in_an_editor() {
    let sheet = sheet("Title\r\n\r\nX,note\r\n\r\n\r\n1,\"a \"\"b\"\"\r\nc\"\r\n,\r\n2,\r\n").unwrap();
    assert_eq!([sheet.place(0, 0), sheet.place(1, 1)], ["row 6, column `X`", "row 9, column `note`"]);
    assert_eq!(sheet.text(0, 1), "a \"b\"\nc");
}

#[test]
fn numbers_are_read_when_the_file_settles_them() {
    for (text, number) in [
        ("x\nTRUE", 1.0),
        ("x\nfalse", 0.0),
        ("x\n−1E−2", -0.01),
        ("x,y\n1.234,5", 1.234),
        ("x;y\n0,234;5", 0.234),
        ("x;y\n1,234;5,5", 1.234),
        ("x;y\n1.234;5.5", 1.234),
        ("x;y\n1,2340;5", 1.234),
    ] {
        assert_eq!(first_x(text), Ok(Some(number)), "{text:?}");
    }
}

#[test]
fn faults_name_their_cause() {
    for (text, message) in [
        (" \n", "the file is empty; "),
        ("1,2\n3,4", "the file has no header; "),
        ("\nx,y,X\n", "row 2 names the column `X` twice; "),
        ("x,y\n1,5,2", "row 2 has 3 cells, but the header has 2; put quotes"),
        ("x,y\n\n1", "row 3 has 1 cell, but the header has 2; "),
        ("x y e\n1 2 \n", "row 2 has 2 cells, but the header has 3; between spaces"),
        ("x,,y\n1,2,3", "row 2 has `2` in column 2, which has no name"),
        ("x,y\n1,2\n3,\"4\n5,6", "row 3 opens a quote that is never closed; "),
        ("x\n#N/A", "row 2, column `x` holds `#N/A`, which is not a number"),
        ("x\nNaN", "which is not a finite number"),
        ("x\n1e999", "which is not a finite number"),
        ("x;y\n1.234,5;1", "write it without thousands separators"),
        ("x;y\n1 234;1", "write it without thousands separators"),
        ("x,y\n\"1,234\",1", "is ambiguous; write `1234` for the whole number, or `1,2340` for the fraction"),
        ("x,y\n\"1,234\",1.5", "is ambiguous; write `1234` for the whole number, or `1.2340` for the fraction"),
        ("x;y\n1.234;1", "is ambiguous; write `1234` for the whole number, or `1.2340` for the fraction"),
        ("x\ty\n1.234\t1,5", "is ambiguous; write `1234` for the whole number, or `1,2340` for the fraction"),
        ("x;y\n1.5;2,5", "mixes decimal points and decimal commas"),
    ] {
        let error = first_x(text).unwrap_err();
        assert!(error.contains(message), "{error} for {text:?}");
    }
}
