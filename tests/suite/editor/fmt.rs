//! What `fmt` does to files.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::command::Folder;
use crate::harness::in_repository;

const UNTIDY: &str = "// größe 🐜\nworld{\nseed:2}";
const TIDY: &str = "// größe 🐜\nworld {\n  seed: 2\n}\n";

#[test]
fn the_gallery_is_formatted() {
    let output = Folder::with("").command("fmt --check").arg(in_repository("scenarios")).output().unwrap();
    let listed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{listed}run `cargo run -- fmt scenarios`");
}

#[test]
fn check_lists_and_fmt_mends_only_what_needs_it() {
    let folder = Folder::with(UNTIDY);
    for name in ["deep", ".hidden"] {
        fs::create_dir(folder.path(name)).unwrap();
    }
    for name in ["deep/a.rd", "deep/notes.txt", ".hidden/a.rd"] {
        folder.write(name, UNTIDY);
    }
    folder.write("tidy.rd", TIDY);
    File::options().write(true).open(folder.path("tidy.rd")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    assert_eq!(folder.call("fmt --check s.rd tidy.rd", 1).out, "s.rd: not formatted\n");
    assert_eq!(folder.read("s.rd"), UNTIDY);
    assert_eq!(folder.call("fmt .", 0).out.replace('\\', "/"), "./deep/a.rd: formatted\n./s.rd: formatted\n");
    assert_eq!(["s.rd", "deep/a.rd"].map(|name| folder.read(name)), [TIDY; 2]);
    assert_eq!(["deep/notes.txt", ".hidden/a.rd"].map(|name| folder.read(name)), [UNTIDY; 2]);
    assert_eq!(fs::metadata(folder.path("tidy.rd")).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    assert_eq!(folder.call("fmt --check .", 0).out, "");
}

#[test]
fn a_faulty_file_is_left_alone_and_the_rest_are_formatted() {
    let folder = Folder::with(UNTIDY);
    folder.write("open.rd", "let  a = (1");
    folder.write("latin.rd", b"let  a = 1 // caf\xe9");
    let printed = folder.call("fmt open.rd latin.rd absent.rd s.rd", 1);
    for words in ["open.rd:1:10", "this `(` is never closed", "not valid UTF-8", "cannot read absent.rd"] {
        assert!(printed.err.contains(words), "{}", printed.err);
    }
    assert_eq!((folder.read("open.rd"), folder.read("s.rd")), ("let  a = (1".into(), TIDY.into()));
    assert_eq!(fs::read(folder.path("latin.rd")).unwrap(), b"let  a = 1 // caf\xe9");
}

#[test]
fn encodings_and_line_endings_are_kept_in_files_and_pipes() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = Folder::with("");
    for (encode, ending) in encodings.into_iter().flat_map(|encode| ["\n", "\r\n", "\r"].map(|it| (encode, it))) {
        let [untidy, tidy] = [UNTIDY, TIDY].map(|text| encode(&text.replace('\n', ending)));
        folder.write("s.rd", untidy);
        let piped = |call| folder.command(call).stdin(File::open(folder.path("s.rd")).unwrap()).output().unwrap();
        assert_eq!(piped("fmt -").stdout, tidy);
        assert_eq!(piped("fmt --check -").status.code(), Some(1));
        folder.call("fmt s.rd", 0);
        assert_eq!(fs::read(folder.path("s.rd")).unwrap(), tidy);
        assert_eq!(piped("fmt --check -").status.code(), Some(0));
    }
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(UNTIDY);
    let set_mode = |mode| fs::set_permissions(folder.path("s.rd"), fs::Permissions::from_mode(mode)).unwrap();
    fs::create_dir(folder.path("links")).unwrap();
    symlink("../s.rd", folder.path("links/a.rd")).unwrap();
    symlink(".", folder.path("links/circle")).unwrap();
    assert_eq!(folder.call("fmt links", 0).out, "");
    set_mode(0o440);
    assert!(folder.call("fmt s.rd", 1).err.contains("read-only"));
    assert_eq!(folder.read("s.rd"), UNTIDY);

    set_mode(0o640);
    folder.call("fmt links/a.rd", 0);
    assert!(folder.path("links/a.rd").is_symlink());
    assert_eq!(folder.read("s.rd"), TIDY);
    assert_eq!(fs::metadata(folder.path("s.rd")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.list(""), ["links", "s.rd"]);
}
