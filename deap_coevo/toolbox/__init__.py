"""The DEAP face: grids, operators, and toolboxes as a problem."""
