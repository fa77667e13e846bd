"""A repository's memory as a whole: setting it up, its settings and its state."""
