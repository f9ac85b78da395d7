"""Moving records between stores: sync, export, backup and importers."""
