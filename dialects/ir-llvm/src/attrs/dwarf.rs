//! The names of DWARF's constants. They are stored as strings: LLVM IR spells them the same way.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{Attr, Next, OpParser, ParseResult, Spelling};

/// The constants that start with one prefix: those of DWARF 5, and the extensions that compilers emit.
pub(crate) struct Family {
    prefix: &'static str,
    /// What may follow the prefix, with spaces between. Each has the next number, unless `=` gives one in hex.
    endings: &'static str,
}

pub(crate) const TAGS: Family = Family {
    prefix: "DW_TAG_",
    endings: "null array_type class_type entry_point enumeration_type formal_parameter imported_declaration=8 \
        label=a lexical_block member=d pointer_type=f reference_type compile_unit string_type structure_type \
        subroutine_type=15 typedef union_type unspecified_parameters variant common_block common_inclusion \
        inheritance inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt access_declaration \
        base_type catch_block const_type constant enumerator file_type friend namelist namelist_item packed_type \
        subprogram template_type_parameter template_value_parameter thrown_type try_block variant_part variable \
        volatile_type dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type \
        partial_unit imported_unit condition=3f shared_type type_unit rvalue_reference_type template_alias \
        coarray_type generic_subrange dynamic_type atomic_type call_site call_site_parameter skeleton_unit \
        immutable_type MIPS_loop=4081 format_label=4101 function_template class_template \
        GNU_template_template_param=4106 GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site \
        GNU_call_site_parameter APPLE_property=4200 LLVM_ptrauth_type=4300 LLVM_annotation=6000",
};

pub(crate) const ENCODINGS: Family = Family {
    prefix: "DW_ATE_",
    endings: "address=1 boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float \
        packed_decimal numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII",
};

pub(crate) const LANGUAGES: Family = Family {
    prefix: "DW_LANG_",
    endings: "C89=1 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 \
        Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml \
        Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal \
        C_plus_plus_17=2a C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL \
        OpenCL_CPP CPP_for_OpenCL SYCL Metal=3d Ruby=40 Move Hylo Mips_Assembler=8001 GOOGLE_RenderScript=8e57 \
        BORLAND_Delphi=b000",
};

pub(crate) const CONVENTIONS: Family = Family {
    prefix: "DW_CC_",
    endings: "normal=1 program nocall pass_by_reference pass_by_value GNU_renesas_sh=40 GNU_borland_fastcall_i386 \
        BORLAND_safecall=b0 BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall \
        BORLAND_fastcall LLVM_vectorcall=c0 LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc \
        LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall \
        LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall GDB_IBM_OpenCL=ff",
};

/// The operations that come with a number up to 31, and the number of the first of each.
const NUMBERED_OPERATIONS: [(&str, u64); 3] = [("lit", 0x30), ("reg", 0x50), ("breg", 0x70)];

pub(crate) const OPERATIONS: Family = Family {
    prefix: "DW_OP_",
    endings: "addr=3 deref=6 const1u=8 const1s const2u const2s const4u const4s const8u const8s constu consts dup \
        drop over pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq \
        ge gt le lt ne skip regx=90 fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4 \
        call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value implicit_pointer addrx constx \
        entry_value const_type regval_type deref_type xderef_type convert reinterpret GNU_push_tls_address=e0 \
        LLVM_user=e9 WASM_location=ed GNU_entry_value=f3 GNU_addr_index=fb GNU_const_index LLVM_fragment=1000 \
        LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg LLVM_extract_bits_sext \
        LLVM_extract_bits_zext",
};

impl Family {
    fn numbered_endings(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.endings.split(' ').scan(0, |next, entry| {
            let (ending, number) = match entry.split_once('=') {
                Some((ending, hex)) => (ending, u64::from_str_radix(hex, 16).expect("the tables are in hex")),
                None => (entry, *next),
            };
            *next = number + 1;
            Some((ending, number))
        })
    }

    fn runs(&self) -> &'static [(&'static str, u64)] {
        if self.prefix == OPERATIONS.prefix { &NUMBERED_OPERATIONS } else { &[] }
    }

    pub fn number_of(&self, name: &str) -> Option<u64> {
        let ending = name.strip_prefix(self.prefix)?;
        let in_run = |&(stem, first): &(&str, u64)| {
            let digits = ending.strip_prefix(stem)?;
            (0..32).find(|number: &u64| number.to_string() == digits).map(|number| first + number)
        };
        let listed = self.numbered_endings().find(|known| known.0 == ending);
        listed.map(|known| known.1).or_else(|| self.runs().iter().find_map(in_run))
    }

    pub fn name_of(&self, number: u64) -> Option<String> {
        if let Some((stem, first)) = self.runs().iter().find(|run| (run.1..run.1 + 32).contains(&number)) {
            return Some(format!("{}{stem}{}", self.prefix, number - first));
        }
        let (ending, _) = self.numbered_endings().find(|known| known.1 == number)?;
        Some(format!("{}{ending}", self.prefix))
    }

    fn has(&self, name: &str) -> bool {
        self.number_of(name).is_some()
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
