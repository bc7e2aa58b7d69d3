def pytest_collection_modifyitems(items):
    """The live daemon's tests mostly wait, so they start first and the others run meanwhile."""
    items.sort(key=lambda item: "test_live_daemon" not in item.nodeid)
