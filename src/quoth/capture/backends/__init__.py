"""The models that can distil. Each is one module with `ask`, and a line in `table`."""
