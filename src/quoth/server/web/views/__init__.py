"""One module for each view. A view calls operations and hands what they give to a template."""
