"""Figures, pages and CSV exports."""
