"""Ships' files to one table in one vocabulary, split into voyages."""
