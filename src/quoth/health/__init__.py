"""How quoth itself is doing: `status`, `stats`, `doctor` and `heal`."""
