//! What would never end, or would overflow the stack, is refused at a limit.

use ir_tablegen::ReadOptions;

use super::{first_error, read, read_with};

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.into(), close.repeat(depth)].concat()
}

/// `count` statements, each made from its own number and the one before.
fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| link(number, number - 1)).collect()
}

#[test]
fn a_runaway_file_is_refused() {
    let nested = "nested more than 2048";
    let recursing = "recurses more than 10000";
    let diamonds = chain(20, |n, m| format!("class L{n} : C{m}; class R{n} : C{m}; class C{n} : L{n}, R{n};"));
    let cases = [
        (format!("defvar a = {};", nest("[", "1", "]", 3000)), nested),
        (format!("deftype a = {};", nest("list<", "int", ">", 3000)), nested),
        (format!("defvar a = {};", nest("1 # ", "1", "", 3000)), nested),
        (nest("if 1 then ", "def a;", "", 3000), nested),
        (format!("deftype t0 = int; {}", chain(3000, |n, m| format!("deftype t{n} = list<t{m}>;"))), nested),
        (format!("class A {{ A a; A b = a{}; }}", ".a".repeat(3000)), nested),
        ("def o; defvar a = !foldl((o), !range(3000), tree, n, (o tree));".into(), nested),
        ("class A<int n> { int x = A<!add(n, 1)>.x; } def a : A<0>;".into(), recursing),
        ("class A<int n> { A a = A<n>; } def a : A<0>;".into(), recursing),
        ("foreach n = 0...9223372036854775807 in def;".into(), "at most 1048576 elements"),
        ("defvar a = !range(-9223372036854775808, 9223372036854775807);".into(), "at most 1048576 elements"),
        ("defvar a = !listsplat(1, 1048577);".into(), "at most 1048576 elements"),
        ("def a { bits<65537> b; }".into(), "at most 65536 bits"),
        ("def o; defvar a = !foldl((o), !range(99), tree, n, (o tree, tree));".into(), "parts and characters"),
        (format!("class C0; {diamonds}"), "at most 4096 superclasses"),
    ];
    for (text, cause) in cases {
        let error = first_error(&text);
        assert!(error.message().contains(cause) && error.location().is_some(), "{error}\n{text:.100}");
        assert!(error.notes().count() < 5);
    }
}

#[test]
fn work_is_bounded() {
    let options = ReadOptions::default().with_max_steps(100_000);
    for text in [
        nest("foreach n = 0...999 in ", "{}", "", 5),
        "class A<list<int> l> { int a = !foldl(0, l, s, x, !foldl(s, l, t, y, !add(t, x))); } def : A<!range(999)>;"
            .into(),
        format!("multiclass M0 {{ def; }} {}", chain(40, |n, m| format!("multiclass M{n} : M{m}, M{m};"))),
    ] {
        assert!(read_with(&text, &options).unwrap_err().to_string().contains("more than 100000 steps"), "{text:.100}");
    }
}

#[test]
fn what_is_just_within_the_limits_is_read_and_printed() {
    let text = format!(
        "def o; class Sum<int n> {{ int x = !if(n, !add(n, Sum<!sub(n, 1)>.x), 0); }}
        {}",
        nest("if 1 then ", &format!("def a : Sum<1500> {{ dag d = {}; }}", nest("(o ", "1", ")", 1000)), "", 1000)
    );
    let records = read(&text).unwrap();
    let field = |name| records.get("a").unwrap().get(name).unwrap();
    assert_eq!((field("x").as_int(), field("d").to_string().len()), (Some(1500 * 1501 / 2), 4001));
    records.write_json(std::io::sink()).unwrap();
}
