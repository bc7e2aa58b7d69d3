"""Each library's models, read into a `TreeEnsemble` with that library's own rules."""
