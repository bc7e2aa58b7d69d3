"""Tree ensembles as plain arrays, exact SHAP over them, and ranks."""
