//! What `morphogen import` writes, and what it leaves alone.

use super::*;

#[test]
fn an_import_is_written_beside_its_files_and_renders() {
    let folder = Folder::with("");
    folder.write("hunt.csv", sample("hunt.csv"));
    folder.write("start.csv", sample("hunt-start.csv"));
    assert_eq!(folder.call("import hunt.csv", 0).out, "wrote hunt.rd\n");
    let printed = folder.call("import hunt.csv --particles start.csv -o made/a\"b", 0);
    assert_eq!(printed.out, "wrote made/a\"b.rd\nwrote made/a_b.particles.csv\n");
    assert!(folder.call("run made/a\"b.rd --steps 0", 0).out.starts_with("step 0\nhare 2\nfox 1\n"));
    folder.call("render hunt.rd --frames 2 --size 40x30 --backend cpu", 0);

    // The pattern is already where the scenario looks for it.
    folder.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
    assert_eq!(folder.call("import glider.rle", 0).out, "wrote glider.rd\n");
}

#[test]
fn nothing_is_overwritten_unasked_and_a_failure_leaves_nothing() {
    let folder = Folder::with("mine");
    folder.write("p.rle", "x = 1, y = 1\no!");
    folder.write("other.rle", "mine");
    folder.write("bad.txt", "dim 2\nstart_surface walls\naction both all reflect\nend_surface\n");
    folder.write("t.particles.csv", sample("hunt-start.csv"));
    let before = folder.list("");
    for (arguments, words) in [
        ("p.rle -o s.rd", "`s.rd`: it exists; add `--force`"),
        ("p.rle -o other.rd", "`other.rle`: it exists"),
        ("t.particles.csv -o t.rd --force", "it is a file that is being read"),
        ("bad.txt -o new/deep/", "bad.txt:2:1"),
        ("p.rle --particles t.particles.csv", "only a reaction table takes a particle file"),
        ("s.rd -o x", "does not know the format of s.rd"),
        ("missing.csv", "cannot read missing.csv"),
    ] {
        folder.refuses(&format!("import {arguments}"), 1, words);
    }
    assert_eq!(folder.list(""), before);
    assert_eq!([folder.read("s.rd"), folder.read("other.rle")], ["mine"; 2]);

    folder.call("import p.rle -o other.rd --force", 0);
    assert_eq!(folder.read("other.rle"), folder.read("p.rle"));
}
