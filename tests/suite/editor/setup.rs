//! The files that set an editor or a shell up.

use serde_json::Value;

use crate::command::Folder;
use crate::harness::in_repository;

fn extension_file(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(in_repository("editors/vscode").join(path)).unwrap()).unwrap()
}

/// The TextMate grammar knows all other words by their places.
#[test]
fn the_extension_lists_exactly_the_reserved_words() {
    let manifest = extension_file("package.json");
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    let [language, grammar] = ["languages", "grammars"].map(|key| &manifest["contributes"][key][0]);
    assert_eq!(extension_file(language["configuration"].as_str().unwrap())["comments"]["lineComment"], "//");
    let rules = &extension_file(grammar["path"].as_str().unwrap())["repository"];

    let patterns = rules["reserved"]["patterns"].as_array().unwrap().iter().map(|it| it["match"].as_str().unwrap());
    let mut listed: Vec<&str> = patterns.flat_map(|it| it.split(['(', ')']).nth(1).unwrap().split('|')).collect();
    let pest = include_str!("../../../grammar/rd.pest").split("reserved = @{").nth(1).unwrap();
    let mut reserved: Vec<&str> = pest.split('}').next().unwrap().split('"').skip(1).step_by(2).collect();
    listed.sort();
    reserved.sort();
    assert_eq!(listed, reserved);
}

#[test]
fn each_shell_has_a_script() {
    let folder = Folder::with("");
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        assert!(folder.call(&format!("completions {shell}"), 0).out.contains("max-bytes"));
    }
    assert!(folder.call("completions dos", 2).err.contains("bash"));
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::with("");
    folder.write("script", folder.call("completions bash", 0).out);
    let cases = [
        ("morphogen ren", "render"),
        ("morphogen fmt --ch", "--check"),
        ("morphogen run --backend g", "gpu"),
        ("morphogen run --backend ''", "auto cpu gpu"),
        ("morphogen render ''", ""),
    ];
    for (typed, expected) in cases {
        let program = "source \"$0\"; eval \"COMP_WORDS=($1)\"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _morphogen_files_first morphogen \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"";
        let bash =
            std::process::Command::new("bash").args(["-c", program]).arg(folder.path("script")).arg(typed).output();
        assert_eq!(String::from_utf8(bash.unwrap().stdout).unwrap().trim(), expected);
    }
}
