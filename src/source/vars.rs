//! `vars`: values that are put into rules before they are read.

use serde_json::{Map, Value};

pub type Vars = Map<String, Value>;

/// Replaces `{{name}}` throughout `value`. Alone in a string, it becomes the variable's own
/// value, and a list joins the list around it. Inside a longer string it becomes text.
pub fn substitute(value: &Value, vars: &Vars) -> Value {
    match value {
        Value::String(text) if text.contains("{{") => {
            whole(value, vars).cloned().unwrap_or_else(|| {
                let fill = |text: String, (name, value): (&String, &Value)| {
                    text.replace(&format!("{{{{{name}}}}}"), &as_text(value))
                };
                vars.iter().fold(text.clone(), fill).into()
            })
        }
        Value::Array(items) => {
            let spliced = items.iter().flat_map(|item| match whole(item, vars) {
                Some(Value::Array(more)) => more.clone(),
                _ => vec![substitute(item, vars)],
            });
            spliced.collect()
        }
        Value::Object(map) => {
            map.iter().map(|(key, value)| (key.clone(), substitute(value, vars))).collect()
        }
        other => other.clone(),
    }
}

fn whole<'v>(value: &Value, vars: &'v Vars) -> Option<&'v Value> {
    vars.get(value.as_str()?.strip_prefix("{{")?.strip_suffix("}}")?.trim())
}

/// A value as it reads in a sentence.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
