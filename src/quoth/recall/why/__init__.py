"""`quoth why`: from code and commits back to the conversations that led to them."""
