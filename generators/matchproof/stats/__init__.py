"""Statistics: arrays in, frozen results out. Knows no game and no file."""
