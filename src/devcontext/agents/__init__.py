"""Connects coding agents: their server entry, instruction block, hooks and deny rules."""
