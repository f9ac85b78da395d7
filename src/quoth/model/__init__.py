"""Records, their state and errors. Imports nothing else of quoth."""
