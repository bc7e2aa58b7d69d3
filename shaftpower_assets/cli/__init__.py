"""The `shaftpower` command. `app` declares the commands; each one's work has its own module."""
