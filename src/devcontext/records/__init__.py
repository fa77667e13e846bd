"""The model of a memory and its file format. Nothing in this package touches the disk."""
