load_from:
  - python_module: shaftpower_assets.definitions
