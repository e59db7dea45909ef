//! Runs recorded calls through the engine.
