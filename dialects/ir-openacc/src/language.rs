//! The host languages, and the endings of their files.

use std::path::Path;

/// The language that holds the directives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// C or C++.
    C,
    /// Fortran, in free or fixed form.
    Fortran,
}

/// How Fortran is laid out in lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Free,
    Fixed,
}

/// What the name of a file of Fortran says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Named {
    pub form: Option<Form>,
    /// Compilers run the preprocessor for `.fpp`, and for an ending in capitals.
    pub is_preprocessed: bool,
}

const ENDINGS: [(&str, Language, Option<Form>); 3] = [
    ("c h i cc cp cpp cxx c++ hh hpp hxx h++ ii inl ipp tpp cu cuh", Language::C, None),
    ("f90 f95 f03 f08 f18 f23 cuf", Language::Fortran, Some(Form::Free)),
    ("f for ftn f77 fpp", Language::Fortran, Some(Form::Fixed)),
];

/// What the ending of a file's name says.
pub(crate) fn by_ending(path: &Path) -> Option<(Language, Named)> {
    let ending = path.extension()?.to_str()?;
    let row = ENDINGS.iter().find(|row| row.0.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))?;
    Some((row.1, Named { form: row.2, is_preprocessed: ending == "fpp" || ending.starts_with(['F', 'C']) }))
}

impl Language {
    /// The language that the ending of a file's name stands for, such as `.cpp` or `.F90`.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        by_ending(path.as_ref()).map(|(language, _)| language)
    }

    /// Its name in the dialect.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Fortran => "fortran",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::C, Self::Fortran].into_iter().find(|language| language.name() == name)
    }
}
