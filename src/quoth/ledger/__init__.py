"""The ledger: its records, what their events add up to, and the store that holds them."""
