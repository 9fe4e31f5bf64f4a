"""The papers' experiments: presets, seeded runs on any workers, and results on disk."""
