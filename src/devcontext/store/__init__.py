"""The files that hold memory: where they are, how they are read, and the one way they are written."""
