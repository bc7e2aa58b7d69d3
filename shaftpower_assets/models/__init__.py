"""The four tree families, their search, the power law, scores and intervals."""
