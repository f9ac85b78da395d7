from hooks import hook_path  # noqa: F401
