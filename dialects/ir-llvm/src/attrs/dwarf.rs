//! The names of DWARF's constants. They are stored as strings: LLVM IR spells them the same way.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{Attr, Next, OpParser, ParseResult, Spelling};

/// The constants that start with one prefix: those of DWARF 5, and the extensions that compilers emit.
struct Family {
    prefix: &'static str,
    /// What may follow the prefix, with spaces between.
    endings: &'static str,
}

const TAGS: Family = Family {
    prefix: "DW_TAG_",
    endings: "null access_declaration array_type atomic_type base_type call_site call_site_parameter catch_block \
        class_type coarray_type common_block common_inclusion compile_unit condition const_type constant \
        dwarf_procedure dynamic_type entry_point enumeration_type enumerator file_type formal_parameter friend \
        generic_subrange immutable_type imported_declaration imported_module imported_unit inheritance \
        inlined_subroutine interface_type label lexical_block member module namelist namelist_item namespace \
        packed_type partial_unit pointer_type ptr_to_member_type reference_type restrict_type rvalue_reference_type \
        set_type shared_type skeleton_unit string_type structure_type subprogram subrange_type subroutine_type \
        template_alias template_type_parameter template_value_parameter thrown_type try_block type_unit typedef \
        union_type unspecified_parameters unspecified_type variable variant variant_part volatile_type with_stmt \
        class_template format_label function_template APPLE_property LLVM_annotation LLVM_ptrauth_type MIPS_loop \
        GNU_call_site GNU_call_site_parameter GNU_formal_parameter_pack GNU_template_parameter_pack \
        GNU_template_template_param",
};

const ENCODINGS: Family = Family {
    prefix: "DW_ATE_",
    endings: "ASCII UCS UTF address boolean complex_float decimal_float edited float imaginary_float numeric_string \
        packed_decimal signed signed_char signed_fixed unsigned unsigned_char unsigned_fixed",
};

const LANGUAGES: Family = Family {
    prefix: "DW_LANG_",
    endings: "Ada83 Ada95 Ada2005 Ada2012 Assembly BLISS C C89 C99 C11 C17 C_plus_plus C_plus_plus_03 C_plus_plus_11 \
        C_plus_plus_14 C_plus_plus_17 C_plus_plus_20 C_sharp CPP_for_OpenCL Cobol74 Cobol85 Crystal D Dylan Fortran77 \
        Fortran90 Fortran95 Fortran03 Fortran08 Fortran18 GLSL GLSL_ES Go HIP HLSL Haskell Hylo Java Julia Kotlin \
        Metal Modula2 Modula3 Mojo Move OCaml ObjC ObjC_plus_plus OpenCL OpenCL_CPP PLI Pascal83 Python RenderScript \
        Ruby Rust SYCL Swift UPC Zig BORLAND_Delphi GOOGLE_RenderScript Mips_Assembler",
};

const CONVENTIONS: Family = Family {
    prefix: "DW_CC_",
    endings: "normal program nocall pass_by_reference pass_by_value GNU_renesas_sh GNU_borland_fastcall_i386 \
        BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall \
        BORLAND_fastcall GDB_IBM_OpenCL LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP \
        LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_SwiftTail LLVM_PreserveMost \
        LLVM_PreserveAll LLVM_PreserveNone LLVM_X86RegCall LLVM_M68kRTD LLVM_RISCVVectorCall LLVM_RISCVVLSCall",
};

/// `lit`, `reg` and `breg` also come with a number up to 31.
const OPERATIONS: Family = Family {
    prefix: "DW_OP_",
    endings: "abs addr addrx and bit_piece bra bregx call2 call4 call_frame_cfa call_ref const1s const1u const2s \
        const2u const4s const4u const8s const8u const_type consts constu constx convert deref deref_size deref_type \
        div drop dup entry_value eq fbreg form_tls_address ge gt implicit_pointer implicit_value le lt minus mod mul \
        ne neg nop not or over pick piece plus plus_uconst push_object_address regval_type regx reinterpret rot shl \
        shr shra skip stack_value swap xderef xderef_size xderef_type xor GNU_addr_index GNU_const_index \
        GNU_entry_value GNU_push_tls_address WASM_location LLVM_arg LLVM_convert LLVM_entry_value \
        LLVM_extract_bits_sext LLVM_extract_bits_zext LLVM_fragment LLVM_implicit_pointer LLVM_tag_offset LLVM_user",
};

impl Family {
    fn has(&self, name: &str) -> bool {
        let Some(ending) = name.strip_prefix(self.prefix) else { return false };
        let is_numbered = |stem| (0..32).any(|number| ending.strip_prefix(stem) == Some(&number.to_string()));
        self.endings.split(' ').any(|known| known == ending)
            || self.prefix == OPERATIONS.prefix && ["lit", "reg", "breg"].into_iter().any(is_numbered)
    }

    fn parse(&self, p: &mut OpParser<'_>) -> ParseResult<Attr> {
        let position = p.position();
        let name = p.keyword()?;
        if !self.has(&name) {
            return Err(p.error(position, format!("`{name}` is not one of DWARF's `{}` constants", self.prefix)));
        }
        Ok(Attr::string(name.as_str()))
    }
}

macro_rules! constraints {
    ($($name:ident $summary:literal = $family:ident;)*) => {$(
        pub(super) const $name: AttrConstraint = {
            static SPELLING: Spelling = Spelling::new(
                &|p| p.next() == Next::Keyword,
                &|p| $family.parse(p),
                &|w, name| _ = w.text(&name.as_str().unwrap_or_default()),
            );
            AttrConstraint::new($summary, AttrSyntax::Custom(&SPELLING))
                .such_that($summary, &|name| name.as_str().is_some_and(|name| $family.has(&name)))
        };
    )*};
}

constraints! {
    TAG "a `DW_TAG_` constant" = TAGS;
    ENCODING "a `DW_ATE_` constant" = ENCODINGS;
    LANGUAGE "a `DW_LANG_` constant" = LANGUAGES;
    CONVENTION "a `DW_CC_` constant" = CONVENTIONS;
    OPCODE "a `DW_OP_` constant" = OPERATIONS;
}
