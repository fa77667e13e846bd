"""Whether the memory still holds: against the code, against its own rules, and across a branch."""
