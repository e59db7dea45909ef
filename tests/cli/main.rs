//! Tests through the real binary, each in its own home and project.

mod cookbook;
mod packs;
mod pipeline;
mod replay;
mod reports;
mod safety;
mod setup;
mod support;
