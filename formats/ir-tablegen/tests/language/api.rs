//! Reading records from Rust.

use ir_core::Severity;
use ir_tablegen::Record;

use super::read;

const OPS: &str = r#"class Base; class Op<string m> : Base { string mnemonic = m; }
def ins;
def sub : Op<"sub"> {
  bit pure = 1; bits<3> code_ = 6; bits<2> open = {1, ?}; int cost;
  list<Op> folds = [Op<"neg">];
  dag arguments = (ins:$all 1:$left, $right, [{text}]);
}
def add : Op<"add">;"#;

#[test]
fn defs_come_in_order_of_definition() {
    let records = read(OPS).unwrap();
    assert_eq!(records.defs().map(Record::name).collect::<Vec<_>>(), ["ins", "anonymous_0", "sub", "add"]);
    assert_eq!(records.derived_from("Base").map(Record::is_anonymous).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!((records.derived_from("Missing").count(), records.get("Op")), (0, None));
}

#[test]
fn a_record_knows_its_classes_its_fields_and_its_place() {
    let records = read(OPS).unwrap();
    let add = records.get("add").unwrap();
    assert_eq!(add.superclasses().collect::<Vec<_>>(), ["Base", "Op"]);
    assert!(add.is_a("Base") && !add.is_a("add"));
    assert_eq!(
        add.fields().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>(),
        [r#"mnemonic = "add""#]
    );
    assert_eq!(add.location().position().map(|at| (at.1, at.2)), Some((8, 5)));
    assert_ne!(Some(add), read(OPS).unwrap().get("add"));
}

#[test]
fn values_are_read_by_kind() {
    let records = read(OPS).unwrap();
    let field = |name| records.get("sub").unwrap().get(name).unwrap();
    assert_eq!((field("pure").as_bool(), field("code_").as_int(), field("open").as_int()), (Some(true), Some(6), None));
    assert_eq!(field("open").as_bits().unwrap().map(|bit| bit.as_bool()).collect::<Vec<_>>(), [None, Some(true)]);
    assert!(field("cost").is_unset() && field("cost").as_str().is_none());
    let fold = field("folds").as_list().unwrap().next().unwrap().as_record().unwrap();
    assert_eq!(fold.get("mnemonic").unwrap().as_str(), Some("neg"));
    let dag = field("arguments").as_dag().unwrap();
    assert_eq!((dag.operator().as_record(), dag.operator_name()), (records.get("ins"), Some("all")));
    let arguments: Vec<_> = dag.arguments().map(|(value, name)| format!("{value} {name:?}")).collect();
    assert_eq!(arguments, [r#"1 Some("left")"#, r#"? Some("right")"#, "[{text}] None"]);
}

#[test]
fn every_field_of_a_wide_record_is_found() {
    let fields: String = (1..1000).map(|n| format!("int f{n} = !add(f{}, 1);", n - 1)).collect();
    let records =
        read(&format!("class Wide {{ int f0; {fields} }} def wide : Wide {{ let f0 = 1; let f500 = 0; }}")).unwrap();
    let field = |name| records.get("wide").unwrap().get(name).unwrap().as_int();
    assert_eq!((field("f499"), field("f999")), (Some(500), Some(499)));
}

#[test]
fn dumps_and_dropped_defs_are_remarked_on() {
    let records =
        read("multiclass M<int n> { def a; dump \"n is \" # n; } foreach n = [1, 2] in defm : M<n>;").unwrap();
    let remarks: Vec<_> = records.remarks().iter().map(|remark| (remark.severity(), remark.message())).collect();
    let clash = "there already is a def `anonymous_0a`";
    assert_eq!(remarks, [(Severity::Remark, "n is 1"), (Severity::Warning, clash), (Severity::Remark, "n is 2")]);
}

#[test]
fn instances_are_sorted_with_numbers_as_numbers() {
    let records =
        read("class R; def r10 : R; def r9 : R; def pc : R; def all { list<R> l = !instances<R>(); }").unwrap();
    assert_eq!(records.get("all").unwrap().get("l").unwrap().to_string(), "[pc, r9, r10]");
}

#[test]
fn values_that_llvm_tblgen_loses_are_kept() {
    let text = "class R; def r : R; class A<list<int> l, int known = !exists<R>(\"r\")> {
        bit none = !cond(true: !empty(l), true: !eq(1, 1)); int found = known;
    } def a : A<[1]>;";
    let records = read(text).unwrap();
    let values: Vec<_> = records.get("a").unwrap().fields().map(|(_, value)| value.as_int()).collect();
    assert_eq!(values, [Some(0), Some(1)]);
}
