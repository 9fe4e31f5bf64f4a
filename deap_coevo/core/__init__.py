"""The parts that methods are made of: numpy on site indices and scores."""
