"""Extractors turn a topic of a conversation into proposals. One needs no model; the others share one prompt."""
