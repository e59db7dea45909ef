//! Counting tokens. Starting the tokenizer costs as much as a hundred calls, so the hook adds up
//! counts made at compile time and starts it only when those cannot decide.

/// What stands between two pieces of advice.
pub const SEPARATOR: &str = "\n\n---\n\n";
/// The most characters of advice that a client delivers whole.
pub const MAX_CHARACTERS: usize = 10_000;

/// The `cl100k_base` tokens of `text`. Text too long to be delivered is counted as its bytes.
pub fn count(text: &str) -> usize {
    if text.len() > 4 * MAX_CHARACTERS {
        return text.len();
    }
    tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len()
}

/// By how much the tokens of `fixed` fall short of its bytes, whatever text stands around it.
///
/// No token spans a space that follows a non-space and precedes an ASCII letter, so the text
/// between the first and the last such place is always split the same way.
pub fn saving(fixed: &str) -> usize {
    let is_cut = |bytes: &[u8]| {
        bytes[0].is_ascii_graphic() && bytes[1] == b' ' && bytes[2].is_ascii_alphabetic()
    };
    let cuts = || fixed.as_bytes().windows(3);
    match (cuts().position(is_cut), cuts().rposition(is_cut)) {
        (Some(first), Some(last)) if first < last => {
            last - first - count(&fixed[first + 1..last + 1])
        }
        _ => 0,
    }
}
