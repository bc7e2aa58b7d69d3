"""What users configure: each vessel's vessel.toml, and the deployment's environment."""
