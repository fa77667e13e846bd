"""Whether the code that a memory points to is still as it was when the claim was made."""
