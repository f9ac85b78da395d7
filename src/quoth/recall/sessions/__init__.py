"""Sessions as wholes: listing them, reading one, and handing one over."""
