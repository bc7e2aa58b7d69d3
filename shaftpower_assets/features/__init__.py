"""Row filters and physics, as plain functions."""
