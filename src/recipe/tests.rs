use super::Recipe;
use crate::Settings;

fn recipe(source: &str, params: &[&str]) -> Recipe {
    let settings = Settings { params: params.iter().map(|&it| it.into()).collect(), ..Settings::default() };
    Recipe::new(source, settings, |name| !name.contains("unread"))
}

#[test]
fn a_path_that_leads_out_of_the_folder_is_cut_to_its_name() {
    for path in ["/home/me/x.png", r"C:\Users\me\x.png", r"\\server\me\x.png", "~/me/x.png", "../../me/x.png"] {
        let recipe = recipe(&format!("param a = \"{path}\" // from {path}, once\n"), &[&format!("a=\"{path}\"")]);
        assert_eq!(recipe.source, "param a = \"x.png\" // from x.png, once\n");
        assert_eq!((recipe.settings.params, recipe.inputs), (vec!["a=\"x.png\"".into()], vec!["x.png".into()]));
    }
}

#[test]
fn paths_in_comments_go_however_they_are_set_off() {
    for (comment, scrubbed) in [
        ("// image(\"/home/Jo Smith/a b.png\")", "// image(\"a b.png\")"),
        ("// see /home/Jo Smith/art/x.png for more", "// see x.png for more"),
        ("// kept in /home/jo.smith.", "// kept in ...."),
        ("///home/jo/x.png", "//x.png"),
        ("// --set logo=/home/jo/x.png", "// --set logo=x.png"),
        ("// source:/home/jo/x.png (file:///home/jo/y.png)", "// source:x.png (y.png)"),
        (r"// in %USERPROFILE%\jo or D:/jo", "// in ..."),
    ] {
        assert_eq!(recipe(comment, &[]).source, scrubbed);
    }
}

#[test]
fn what_only_looks_like_a_path_stays() {
    let source =
        "/// 1 / 2, and/or x/y, at https://example.org/a/b /////\r\nlet a = b /c/d\nlet e = \"art/x.png\" // é\n";
    assert_eq!(recipe(source, &[]).source, source);
}

#[test]
fn files_of_one_name_stay_apart() {
    let recipe = recipe(r#"let a = ["/a/x.png", "x.png", "/b/X.png", "/a/x.png", "/c/unread.png"]"#, &[]);
    assert_eq!(recipe.source, r#"let a = ["x-2.png", "x.png", "X-3.png", "x-2.png", "unread.png"]"#);
    assert_eq!(recipe.inputs, ["x-2.png", "X-3.png", "x.png"]);
}

#[test]
fn overrides_are_written_where_the_author_would_put_them() {
    let source = "param a = (1 + 1) * (2) in 0..9 // A\nparam b = (1)\nrender {\n  frames: (2)\n}\n// End";
    let mut recipe = recipe(source, &["a=5", "a = (2 + // two\n 3);", "b=-1"]);
    recipe.settings = Settings { seed: Some(7), frames: Some(9), size: Some([4, 3]), deep: true, ..recipe.settings };
    let baked = "param a = (2 + 3) in 0..9 // A\nparam b = -1\nrender {\n  size: 4x3\n  frames: 9\n}\n// End\n\
                 world { seed: 7 }\n";
    assert_eq!(recipe.bake(), (baked.into(), Settings { deep: true, ..Settings::default() }));
}

#[test]
fn a_stored_recipe_reads_back_whole_or_is_refused() {
    let mut recipe = recipe("// \"é\" \\ \u{1}\n", &["a=1"]);
    recipe.settings = Settings { seed: Some(u64::MAX), fps: Some(0.1 + 0.2), max_bytes: Some(9), ..recipe.settings };
    let text = recipe.to_text();
    assert_eq!(Recipe::from_text(format!("{text}\0more").as_bytes()), Ok(recipe));
    for end in 0..text.len() {
        assert!(Recipe::from_text(&text.as_bytes()[..end]).unwrap_err().contains("damaged"));
    }
    assert!(Recipe::from_text(br#"{"morphogen_recipe":2,"source":[]}"#).unwrap_err().contains("a later Morphogen"));
}
