"""The vessel report's parts. Each has a module here and a template of the same name."""
