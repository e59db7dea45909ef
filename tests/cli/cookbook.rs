//! Tests of cookbook.
