"""The models behind search: where they come from, and how they are run."""
