"""The ledger and what is derived from it. All SQL lives here."""
