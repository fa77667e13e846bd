"""Proposals that tidy the memory. They are staged like any other, and change nothing until approved."""
