"""Finding memories and turns."""
