"""The data folder: where things live, atomic writes and the store's format."""
