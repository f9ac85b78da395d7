"""One module per other memory product."""
