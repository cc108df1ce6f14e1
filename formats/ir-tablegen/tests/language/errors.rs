//! Each mistake is refused at its place, with its cause.

use ir_tablegen::ReadOptions;

use super::{first_error, outline, read, read_with};

/// A text with `^` before the place of the error, and a part of the message or of the help.
const MISTAKES: &[(&str, &str)] = &[
    ("def a { int x = 1 ^}", "expected `;`, found `}`"),
    ("def a {^", "expected `}`, found the end of the file"),
    ("def a {}^;", "no `;` follows"),
    ("^é", "expected a statement"),
    ("^/* /* */", "no closing `*/`"),
    ("defvar a = ^[{ } ];", "no closing `}]`"),
    ("defvar a = ^\"text;", "this string is not closed"),
    ("defvar a = ^\"\\q\";", "`\\q` is no escape"),
    ("defvar a = ^18446744073709551616;", "does not fit in 64 bits"),
    ("defvar a = ^!forech(x, [1], x);", "did you mean `!foreach`?"),
    ("defvar a = ^!sub(1);", "takes 2 operands, but has 1"),
    ("defvar a = (^1 2);", "the operator of a dag"),
    ("^#ifdef A", "no `#endif`"),
    ("^#else", "belongs to no `#ifdef`"),
    ("#define A ^1", "only a comment may follow"),
    ("defvar width = 1; defvar a = ^widht;", "did you mean `width`?"),
    ("class A; defvar a = ^A;", "`A<>` makes a record"),
    ("multiclass M { def a; } def b : ^M;", "it is a multiclass"),
    ("def a; def ^a;", "already is a def `a`"),
    ("def a; defvar ^a = 1;", "already is a def or a global"),
    ("class A { int x; } class ^A;", "already is a class"),
    ("class A; class B : A; def c : B, ^A;", "already derives from `A`"),
    ("class A; class B : A; class A : ^B;", "would derive from itself"),
    ("class A; class B; class C : B; class B : A; class A : ^C;", "would derive from itself"),
    ("class A<int x>; def a : ^A;", "`A:x` needs a value"),
    ("class A<int x>; def a : A<1, ^2>;", "takes only 1 template argument"),
    ("class A<int x>; def a : A<1, x = ^2>;", "given twice"),
    ("class A<int x>; def a : A<^\"1\">;", "is of type `int`, and cannot take `\"1\"`"),
    ("class A { int cost; } let ^cots = 1 in def a : A;", "has no field `cots`"),
    ("def a { int ^x = x; }", "cannot be its own value"),
    ("def a { int x; int ^y = !add(x, 1); }", "`x` is unset"),
    ("def a { bits<2> ^x = 4; }", "`4` of type `int` does not fit `bits<2>`"),
    ("def a { bits<2> x; let ^x{2} = 1; }", "has no bit 2"),
    ("def a { bits<2> x; let ^x{0, 0} = 1; }", "is set twice"),
    ("class A; def a { A ^x = !cast<A>(\"b\"); }", "there is no def `b`"),
    ("class A { int x = 1; } def a : A { int ^y = a.x; }", "cannot read its own field"),
    ("defvar a = ^[];", "`[]<int>`"),
    ("defvar a = [1, ^\"b\"];", "expected a value of type `int`"),
    ("def a { list<int> l = [1]; int ^x = l[1]; }", "the index in `[1][1]` is out of range"),
    ("defvar a = !add(1, ^\"b\");", "`!add` expects a number"),
    ("defvar a = ^!shl(1, 64);", "0 to 63 bits"),
    ("defvar a = ^!div(-9223372036854775808, -1);", "does not fit"),
    ("defvar a = ^!cond(0: 1);", "no condition"),
    ("defvar a = ^!subst(\"\", \"a\", \"b\");", "the empty string"),
    ("defvar a = ^!match(\"a\", \"(\");", "not a valid regular expression"),
    ("def p; def q; defvar a = ^!con((p), (q));", "different operators"),
    ("defvar a = !foreach(x, [1], !foreach(^x, [2], x));", "already is a variable"),
    ("class A<list<int> l> { list<int> t = ^!tail(l); } def a : A<[]>;", "an empty list"),
    ("multiclass M { ^class A; }", "cannot stand in a multiclass"),
    ("foreach n = ^-1...1 in def a#n;", "negative"),
    ("if ^\"yes\" then def a;", "must be a known number"),
    ("class A; defset list<A> s = { def ^b; }", "cannot join a defset of `A`"),
    ("assert ^0, \"because \" # 1;", "assertion failed: because 1"),
];

#[test]
fn a_mistake_is_refused_at_its_place() {
    for (marked, cause) in MISTAKES {
        let error = first_error(&marked.replacen('^', "", 1));
        let said = format!("{} {}", error.message(), error.help().unwrap_or_default());
        let column = error.location().unwrap().position().unwrap().2 as usize;
        assert!(said.contains(cause) && Some(column - 1) == marked.find('^'), "{marked}\n{column}: {said}");
    }
}

#[test]
fn notes_follow_the_instantiations() {
    let text = "class Ratio<int n> { int value = !div(1, n); }
        class Scale<int n> { Ratio ratio = Ratio<n>; }
        multiclass Inner<int n> { def a : Scale<n>; }
        multiclass Outer<int n> { defm b : Inner<n>; }
        defm c : Outer<0>;";
    let expected = [
        "test.td:1: `!div` divides 1 by zero",
        "test.td:2: while instantiating class `Ratio`",
        "test.td:3: while defining `cba`",
        "test.td:4: instantiated here",
        "test.td:5: instantiated here",
    ];
    assert_eq!(outline(&first_error(text)), expected);
}

#[test]
fn reading_goes_on_after_a_failed_assertion() {
    let text = "foreach n = 1...30 in assert 0, \"no \" # n;";
    assert_eq!(read(text).unwrap_err().diagnostics().len(), 20);
    let all = read_with(text, &ReadOptions::default().with_max_errors(0)).unwrap_err();
    assert_eq!(all.diagnostics().last().unwrap().message(), "assertion failed: no 30");
}
