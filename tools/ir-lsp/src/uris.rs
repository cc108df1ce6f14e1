//! What the URIs of documents and folders stand for.

use std::path::PathBuf;

use lsp_types::Uri;
use serde_json::Value;

/// Percent-encodes what a URI may not have in its path. Helix leaves `[` and `]` as they are, for one.
pub fn repair(uri: &mut Value) {
    let Some(faulty) = uri.as_str().filter(|text| text.parse::<Uri>().is_err()) else { return };
    let mut repaired = String::new();
    for byte in faulty.bytes() {
        if byte.is_ascii_graphic() && !br#""<>[\]^`{|}"#.contains(&byte) {
            repaired.push(byte.into());
        } else {
            repaired += &format!("%{byte:02X}");
        }
    }
    *uri = repaired.into();
}

/// One file may be spelled with and without percent-encoding, as in `c%3A` and `c:`. This is the same for both.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key([Vec<u8>; 4]);

impl Key {
    pub fn of(uri: &Uri) -> Self {
        let scheme = uri.scheme().map_or(String::new(), |scheme| scheme.to_lowercase());
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let path = uri.path().as_estr().decode().into_bytes();
        let rest = [uri.query(), uri.fragment()].map(|part| part.map_or("", |part| part.as_str())).join("#");
        Self([scheme.into(), authority.into(), path.into(), rest.into()])
    }
}

/// The path in a `file:` URI.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme()?.eq_lowercase("file") {
        return None;
    }
    let decoded = uri.path().as_estr().decode().into_string_lossy();
    // There, a path starts with its drive.
    let path = if cfg!(windows) { decoded.trim_start_matches('/') } else { &decoded };
    Some(path.into())
}
