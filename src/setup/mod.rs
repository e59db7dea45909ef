//! Registering hookrules with a client, and moving existing hooks under it.

pub mod register;
