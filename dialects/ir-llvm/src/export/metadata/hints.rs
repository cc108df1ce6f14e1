//! The nodes for alias information and for the annotations of loops.

use ir_core::{Attr, bail};

use super::{Metadata, Node, text_of};
use crate::attrs::parameters::{field, items, unsigned};
use crate::attrs::{hints, loops};
use crate::export::Exported;
use crate::export::locations::place_of;

/// How an option of a loop becomes a node.
#[derive(Clone, Copy)]
enum LoopOption {
    /// Just the name, if the option is true.
    IfTrue,
    /// The name and the truth value.
    Bool,
    /// The name and the opposite value.
    Negated,
    /// The name with `.disable` or `.enable`.
    Switch,
    /// The name and an `i32`.
    Count,
    /// The name and the node of another annotation.
    Followup,
}

/// Each row has the part of `#llvm.loop_annotation`, the option in it, and the name after `llvm.`.
#[rustfmt::skip]
const LOOP_OPTIONS: &[(&str, &str, &str, LoopOption)] = {
    use LoopOption::*;
    &[
        ("", "disableNonforced", "loop.disable_nonforced", IfTrue),
        ("", "mustProgress", "loop.mustprogress", IfTrue),
        ("", "isVectorized", "loop.isvectorized", Count),
        ("vectorize", "disable", "loop.vectorize.enable", Negated),
        ("vectorize", "predicateEnable", "loop.vectorize.predicate.enable", Bool),
        ("vectorize", "scalableEnable", "loop.vectorize.scalable.enable", Bool),
        ("vectorize", "width", "loop.vectorize.width", Count),
        ("vectorize", "followupVectorized", "loop.vectorize.followup_vectorized", Followup),
        ("vectorize", "followupEpilogue", "loop.vectorize.followup_epilogue", Followup),
        ("vectorize", "followupAll", "loop.vectorize.followup_all", Followup),
        ("interleave", "count", "loop.interleave.count", Count),
        ("unroll", "disable", "loop.unroll", Switch),
        ("unroll", "count", "loop.unroll.count", Count),
        ("unroll", "runtimeDisable", "loop.unroll.runtime.disable", Bool),
        ("unroll", "full", "loop.unroll.full", IfTrue),
        ("unroll", "followupUnrolled", "loop.unroll.followup_unrolled", Followup),
        ("unroll", "followupRemainder", "loop.unroll.followup_remainder", Followup),
        ("unroll", "followupAll", "loop.unroll.followup_all", Followup),
        ("unrollAndJam", "disable", "loop.unroll_and_jam", Switch),
        ("unrollAndJam", "count", "loop.unroll_and_jam.count", Count),
        ("unrollAndJam", "followupOuter", "loop.unroll_and_jam.followup_outer", Followup),
        ("unrollAndJam", "followupInner", "loop.unroll_and_jam.followup_inner", Followup),
        ("unrollAndJam", "followupRemainderOuter", "loop.unroll_and_jam.followup_remainder_outer", Followup),
        ("unrollAndJam", "followupRemainderInner", "loop.unroll_and_jam.followup_remainder_inner", Followup),
        ("unrollAndJam", "followupAll", "loop.unroll_and_jam.followup_all", Followup),
        ("licm", "disable", "licm.disable", IfTrue),
        ("licm", "versioningDisable", "loop.licm_versioning.disable", IfTrue),
        ("distribute", "disable", "loop.distribute.enable", Negated),
        ("distribute", "followupCoincident", "loop.distribute.followup_coincident", Followup),
        ("distribute", "followupSequential", "loop.distribute.followup_sequential", Followup),
        ("distribute", "followupFallback", "loop.distribute.followup_fallback", Followup),
        ("distribute", "followupAll", "loop.distribute.followup_all", Followup),
        ("pipeline", "disable", "loop.pipeline.disable", Bool),
        ("pipeline", "initiationinterval", "loop.pipeline.initiationinterval", Count),
        ("peeled", "count", "loop.peeled.count", Count),
        ("unswitch", "partialDisable", "loop.unswitch.partial.disable", IfTrue),
    ]
};

impl Metadata<'_> {
    pub(super) fn hints(&mut self, hints: &[Attr]) -> Exported<Vec<String>> {
        hints.iter().map(|&hint| Ok(self.hint(hint)?.to_string())).collect()
    }

    pub(super) fn hint(&mut self, hint: Attr) -> Exported<Node> {
        if let Some(&node) = self.by_attr.get(&hint) {
            return Ok(node);
        }
        let name = field(hint, "id").filter(|id| id.as_bytes().is_some()).map(text_of);
        let offset = |attr| format!("i64 {}", field(attr, "offset").and_then(Attr::as_i64).unwrap_or_default());
        let node = if hints::ACCESS_GROUP.describes(hint) {
            let node = self.reserve();
            self.define(node, "distinct !{}".into());
            node
        } else if [&hints::ALIAS_SCOPE, &hints::ALIAS_SCOPE_DOMAIN, &hints::TBAA_ROOT]
            .iter()
            .any(|def| def.describes(hint))
        {
            let mut operands = self.hints(field(hint, "domain").as_slice())?;
            operands.extend(field(hint, "description").map(text_of));
            match name {
                Some(name) => self.tuple(&[&[name], &operands[..]].concat()),
                None => self.self_referring(&operands),
            }
        } else if hints::TBAA_TYPE.describes(hint) {
            let mut operands = Vec::from_iter(name);
            for &member in items(field(hint, "members")) {
                operands.extend(self.hints(field(member, "type").as_slice())?);
                operands.push(offset(member));
            }
            self.tuple(&operands)
        } else if let Some(parameters) = hints::TBAA_TAG.parameters_of(hint) {
            let mut operands = self.hints(&parameters[..2])?;
            operands.push(offset(hint));
            operands.extend(field(hint, "constant").map(|_| "i64 1".into()));
            self.tuple(&operands)
        } else if let Some(&[prefix, suffix]) = hints::MMRA_TAG.parameters_of(hint) {
            self.tuple(&[text_of(prefix), text_of(suffix)])
        } else {
            bail!("has the hint `{hint}`, which LLVM IR cannot express")
        };
        self.by_attr.insert(hint, node);
        Ok(node)
    }

    pub(super) fn loop_annotation(&mut self, annotation: Attr, subprogram: Option<Attr>) -> Exported<Node> {
        if let Some(&node) = self.by_attr.get(&annotation) {
            return Ok(node);
        }
        debug_assert!(loops::ANNOTATION.describes(annotation));
        let mut operands = Vec::new();
        for location in ["startLoc", "endLoc"].into_iter().filter_map(|name| field(annotation, name)?.as_location()) {
            if let Some(place) = place_of(location, subprogram) {
                operands.push(self.place(&place)?.to_string());
            }
        }
        for &(part, option, name, kind) in LOOP_OPTIONS {
            let holder = if part.is_empty() { Some(annotation) } else { field(annotation, part) };
            let Some(value) = holder.and_then(|holder| field(holder, option)) else { continue };
            let is_true = value.as_bool() == Some(true);
            let text = match kind {
                LoopOption::IfTrue if is_true => format!("!\"llvm.{name}\""),
                LoopOption::IfTrue => continue,
                LoopOption::Bool => format!("!\"llvm.{name}\", i1 {is_true}"),
                LoopOption::Negated => format!("!\"llvm.{name}\", i1 {}", !is_true),
                LoopOption::Switch => format!("!\"llvm.{name}.{}\"", if is_true { "disable" } else { "enable" }),
                LoopOption::Count => format!("!\"llvm.{name}\", i32 {}", unsigned(value) as u32),
                LoopOption::Followup => format!("!\"llvm.{name}\", {}", self.loop_annotation(value, subprogram)?),
            };
            operands.push(self.tuple(&[text]).to_string());
        }
        if let Some(groups) = field(annotation, "parallelAccesses") {
            let groups = self.hints(items(Some(groups)))?.join(", ");
            operands.push(self.tuple(&[format!("!\"llvm.loop.parallel_accesses\", {groups}")]).to_string());
        }
        let node = self.self_referring(&operands);
        self.by_attr.insert(annotation, node);
        Ok(node)
    }
}
