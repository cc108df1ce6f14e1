//! Included files, and names defined from outside.

use ir_parse::{Report, ReportFormat};
use ir_tablegen::{ReadError, ReadOptions, Record, Records, TokenKind};

use super::{outline, read_with};

/// Reads `text`, with `files` in the include folders `first` and `second`.
fn read_among(text: &str, files: &[(&str, &str)]) -> Result<Records, ReadError> {
    let root = tempfile::tempdir().unwrap();
    let mut options = ReadOptions::default().with_define("OUTSIDE");
    for folder in ["first", "second"] {
        std::fs::create_dir(root.path().join(folder)).unwrap();
        options = options.with_include_folder(root.path().join(folder));
    }
    for (name, text) in files {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    read_with(text, &options)
}

#[test]
fn the_first_folder_wins_and_guards_hold() {
    let guarded = "#ifndef A\r\n#define A\r\ninclude \"a.td\"\r\n#ifdef OUTSIDE\r\ndef a;\r\n#endif\r\n#endif";
    let files = [("first/a.td", guarded), ("second/a.td", "def hidden;"), ("second/b.td", "def b; // no line break")];
    let records = read_among("include \"a.td\" include /* c */ \"b.td\" include \"a.td\" def c;", &files).unwrap();
    assert_eq!(records.defs().map(Record::name).collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(records.sources().len(), 3);
    assert_eq!(records.get("a").unwrap().location().position().map(|at| (at.1, at.2)), Some((5, 5)));
}

#[test]
fn an_include_may_stand_between_any_tokens() {
    let records = read_among("def a { list<int> l = [include \"n.td\", 3]; }", &[("first/n.td", "1, 2")]).unwrap();
    assert_eq!(records.get("a").unwrap().get("l").unwrap().to_string(), "[1, 2, 3]");
}

#[test]
fn a_report_shows_the_includes_with_their_lines() {
    let files = [("first/a.td", "\ninclude \"b.td\""), ("first/b.td", "\n\nclass B<int n> { int x = !logtwo(n); }")];
    let error = read_among("include \"a.td\"\ndef b : B<0>;", &files).unwrap_err();
    let expected = [
        "b.td:3: `!logtwo` needs a positive number, not 0",
        "test.td:2: while instantiating class `B`",
        "a.td:2: included here",
        "test.td:1: included here",
    ];
    assert_eq!(outline(&error.diagnostics()[0]), expected);
    let report = Report::new(ReportFormat::Pretty).with_tokens::<TokenKind>();
    let shown = report.render_among(&error.diagnostics()[0], error.sources());
    for part in ["3 │ class B<int n>", "2 │ def b : B<0>;", "2 │ include \"b.td\"", "1 │ include \"a.td\""] {
        assert!(shown.contains(part), "`{part}` is not in:\n{shown}");
    }
}

#[test]
fn a_bad_include_is_refused() {
    let files =
        [("first/a.td", "include \"b.td\""), ("first/b.td", "include \"a.td\""), ("first/c.td", "#ifdef OUTSIDE")];
    for (text, expected) in [
        ("include \"a.td\"", "b.td:1: includes nest more than 200 deep"),
        ("include \"c.td\"\n#endif", "c.td:1: this condition has no `#endif`"),
        ("include \"d.td\"", "test.td:1: cannot find `d.td` in the current folder or an include folder"),
    ] {
        let outline = outline(&read_among(text, &files).unwrap_err().diagnostics()[0]);
        assert!(outline[0] == expected && outline.len() < 4, "{outline:?}");
    }
}
