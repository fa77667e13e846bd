"""The ways to reach a model. Only the user's own settings choose one."""
