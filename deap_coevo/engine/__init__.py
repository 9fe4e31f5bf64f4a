"""The generation loop, the published methods and checkpoints."""
