//! Which values may be the dimensions and symbols of an affine map.
//!
//! A symbol stays the same throughout its affine scope, such as a function's body. A dimension may also
//! depend on the induction variables of affine loops.

use ir_core::{Block, Definition, Ir, Op, Traits, Value, Walk};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::ops::{Apply, Delinearize, For, Linearize, Parallel};
use crate::arith::ops::{CeilDivSI, CeilDivUI, DivSI, DivUI};
use crate::memref::ops::{Alloc, Cast, SubView, View};
use crate::shared::mixed::Mixed;
use crate::shared::shapes::{extent_from, shape_of};

/// How many ops a rewrite looks at for one value. It keeps the cost per op constant on long chains.
const BUDGET: u32 = 200;

/// The strongest role that a value may play. One computed from others has the last of their roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Symbol,
    Dimension,
    /// It depends on an unregistered op, so the verifier allows it any role. A rewrite also gets this answer if it
    /// depends on too many ops, and leaves it in the role that it has.
    Unknown,
    Neither,
}

/// What has a role.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Index(Value),
    /// One extent of a memref.
    Extent(Value, usize),
}

/// What one look at a subject tells.
enum Finding {
    Known(Role),
    Follows(Rule),
}

/// How a role follows from those of other subjects.
struct Rule {
    sources: SmallVec<[Subject; 4]>,
    /// Whether it is affine in them, so that it is a dimension if one of them is.
    is_affine: bool,
    /// The role that it has whatever they are.
    at_worst: Role,
}

impl Rule {
    fn on(source: Subject) -> Finding {
        Finding::Follows(Rule { sources: smallvec![source], is_affine: false, at_worst: Role::Neither })
    }

    /// `weakest` is the last of the roles of the sources.
    fn conclude(&self, weakest: Role) -> Role {
        let role = if weakest == Role::Dimension && !self.is_affine { Role::Neither } else { weakest };
        role.min(self.at_worst)
    }
}

struct Search<'a> {
    ir: &'a Ir,
    /// Whatever is defined outside this op is a symbol.
    scope: Option<Op>,
}

fn scope_around(ir: &Ir, user: Op) -> Option<Op> {
    user.ancestors(ir).find(|op| op.might_have(ir, Traits::AFFINE_SCOPE))
}

/// Quick answers, for rewrites.
impl Role {
    /// The role of `value` in the scope that defines it.
    pub(super) fn of(ir: &Ir, value: Value) -> Role {
        Search { ir, scope: None }.within_budget(value).unwrap_or(Role::Unknown)
    }

    /// The role of `value` in the scope around `user`, which may lie deeper.
    pub(super) fn seen_from(ir: &Ir, user: Op, value: Value) -> Role {
        Search { ir, scope: scope_around(ir, user) }.within_budget(value).unwrap_or(Role::Unknown)
    }

    /// Whether the verifier might find that `value` is a dimension, which an `affine.apply` cannot take as a symbol.
    pub(super) fn may_be_dimension(ir: &Ir, value: Value) -> bool {
        Search { ir, scope: None }.within_budget(value).is_none_or(|role| role == Role::Dimension)
    }
}

/// Exact answers, for IR that does not change. Each value is looked into once per scope.
#[derive(Default)]
pub(super) struct Roles {
    /// `None` while its sources are being looked into.
    found: FxHashMap<(Subject, Option<Op>), Option<Role>>,
}

impl Roles {
    /// As [`Role::of`].
    pub(super) fn of(&mut self, ir: &Ir, value: Value) -> Role {
        self.find(&Search { ir, scope: None }, value)
    }

    /// As [`Role::seen_from`].
    pub(super) fn seen_from(&mut self, ir: &Ir, user: Op, value: Value) -> Role {
        self.find(&Search { ir, scope: scope_around(ir, user) }, value)
    }

    fn find(&mut self, search: &Search<'_>, value: Value) -> Role {
        enum Task {
            Start(Subject),
            Finish(Subject, Rule),
        }
        let key = |subject| (subject, search.scope);
        if let Some(role) = search.role_at_a_glance(value) {
            return role;
        }
        let mut tasks = vec![Task::Start(Subject::Index(value))];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Start(subject) if self.found.contains_key(&key(subject)) => {}
                Task::Start(subject) => match search.look_at(subject) {
                    Finding::Known(role) => _ = self.found.insert(key(subject), Some(role)),
                    Finding::Follows(rule) => {
                        self.found.insert(key(subject), None);
                        let sources = rule.sources.clone();
                        tasks.push(Task::Finish(subject, rule));
                        tasks.extend(sources.into_iter().map(Task::Start));
                    }
                },
                Task::Finish(subject, rule) => {
                    // A source that is still open depends on itself.
                    let roles = rule.sources.iter().map(|&source| self.found[&key(source)].unwrap_or(Role::Neither));
                    let role = rule.conclude(roles.max().unwrap_or(Role::Symbol));
                    self.found.insert(key(subject), Some(role));
                }
            }
        }
        self.found[&key(Subject::Index(value))].unwrap_or(Role::Neither)
    }
}

/// The `affine.for` that counts with `value`.
pub(super) fn counting_loop(ir: &Ir, value: Value) -> Option<For> {
    value.argument_of(ir).filter(|_| value.index(ir) == 0)?.parent(ir)?.cast(ir)
}

impl Search<'_> {
    /// The role that `value` has through where it is defined alone.
    fn role_by_place(&self, value: Value) -> Role {
        let ir = self.ir;
        let Some(owner) = value.region(ir).and_then(|home| home.op(ir)) else { return Role::Unknown };
        if owner.has(ir, Traits::AFFINE_SCOPE) || self.scope.is_some_and(|scope| !scope.contains(ir, owner)) {
            Role::Symbol
        } else if owner.def(ir).is_registered() {
            Role::Neither
        } else {
            Role::Unknown
        }
    }

    fn within_budget(&self, value: Value) -> Option<Role> {
        let mut budget = BUDGET;
        self.descend(Subject::Index(value), &mut budget)
    }

    fn descend(&self, subject: Subject, budget: &mut u32) -> Option<Role> {
        let rule = match self.look_at(subject) {
            Finding::Known(role) => return Some(role),
            Finding::Follows(rule) => rule,
        };
        *budget = budget.checked_sub(1)?;
        let mut weakest = Role::Symbol;
        for &source in &rule.sources {
            weakest = weakest.max(self.descend(source, budget)?);
        }
        Some(rule.conclude(weakest))
    }

    /// The role of `value`, unless that takes a look at what it is computed from.
    fn role_at_a_glance(&self, value: Value) -> Option<Role> {
        let ir = self.ir;
        if !value.ty(ir).is_index() {
            return Some(Role::Neither);
        }
        let by_place = self.role_by_place(value);
        let is_parallel = |block: Block| block.parent(ir).is_some_and(|owner| owner.is::<Parallel>(ir));
        match value.definition(ir) {
            _ if by_place == Role::Symbol => Some(Role::Symbol),
            Definition::Argument(block, _) if is_parallel(block) || counting_loop(ir, value).is_some() => {
                Some(Role::Dimension)
            }
            Definition::Argument(..) => Some(by_place),
            Definition::Result(op, _) if op.has(ir, Traits::CONSTANT) => Some(Role::Symbol),
            Definition::Result(op, _) => (!op.def(ir).is_registered()).then_some(Role::Unknown),
        }
    }

    fn look_at(&self, subject: Subject) -> Finding {
        let value = match subject {
            Subject::Index(value) => value,
            Subject::Extent(memref, dim) => {
                return self.look_at_extent(memref, dim).unwrap_or(Finding::Known(Role::Neither));
            }
        };
        if let Some(role) = self.role_at_a_glance(value) {
            return Finding::Known(role);
        }
        let at_worst = self.role_by_place(value);
        match value.op(self.ir).and_then(|op| self.look_at_op(op)) {
            Some(Finding::Known(role)) => Finding::Known(role.min(at_worst)),
            Some(Finding::Follows(rule)) => Finding::Follows(Rule { at_worst, ..rule }),
            None => Finding::Known(at_worst),
        }
    }

    /// `None` if the results of `op` get no role from it.
    fn look_at_op(&self, op: Op) -> Option<Finding> {
        let ir = self.ir;
        if let ("memref.dim" | "tensor.dim", &[source, index]) = (op.name(ir).as_str(), op.operands(ir)) {
            return Some(match self.role_by_place(source) {
                role @ (Role::Symbol | Role::Unknown) => Finding::Known(role),
                _ => Rule::on(Subject::Extent(source, usize::try_from(index.constant_int(ir)?).ok()?)),
            });
        }
        let is_affine = op.is::<Apply>(ir) || op.is::<Delinearize>(ir) || op.is::<Linearize>(ir);
        if !is_affine && !is_declared_pure(ir, op) {
            return None;
        }
        let sources = op.operands(ir).iter().copied().map(Subject::Index).collect();
        Some(Finding::Follows(Rule { sources, is_affine, at_worst: Role::Neither }))
    }

    /// The ops that it looks at may not be verified yet.
    fn look_at_extent(&self, memref: Value, dim: usize) -> Option<Finding> {
        let ir = self.ir;
        let maker = memref.op(ir)?;
        if maker.is::<Cast>(ir) {
            let source = *maker.operands(ir).first().filter(|source| source.ty(ir).rank().is_some())?;
            return Some(Rule::on(Subject::Extent(source, dim)));
        }
        let sizes = if let Some(view) = maker.cast::<View>(ir) {
            view.sizes(ir)
        } else if let Some(subview) = maker.cast::<SubView>(ir) {
            // Dropped dimensions are static, so the dynamic extents are the dynamic sizes, in order.
            subview.sizes(ir)
        } else {
            maker.cast::<Alloc>(ir)?.sizes(ir)
        };
        Some(match extent_from(shape_of(ir, memref), sizes, dim)? {
            Mixed::Static(_) => Finding::Known(Role::Symbol),
            Mixed::Dynamic(size) => Rule::on(Subject::Index(size)),
        })
    }
}

/// Whether MLIR calls `op` pure. We hoist fewer ops than it does, but that must not change which programs are valid.
fn is_declared_pure(ir: &Ir, op: Op) -> bool {
    let is_speculatable = |op: Op| {
        let depends_on_divisor =
            op.is::<DivSI>(ir) || op.is::<DivUI>(ir) || op.is::<CeilDivSI>(ir) || op.is::<CeilDivUI>(ir);
        let is_declared = op.def(ir).traits().intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE);
        // The op may be malformed.
        if depends_on_divisor {
            op.operands(ir).len() == 2 && op.is_speculatable(ir)
        } else {
            is_declared || op.is_speculatable(ir)
        }
    };
    let visit = &mut |inner: Op| match is_speculatable(inner) {
        true if inner.has(ir, Traits::RECURSIVELY_SPECULATABLE) => Walk::Enter,
        true => Walk::Skip,
        false => Walk::Stop,
    };
    op.walk(ir, visit) && op.has_no_effects(ir)
}
