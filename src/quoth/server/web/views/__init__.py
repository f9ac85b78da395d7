"""The views, by topic. A view calls operations and hands what they give to a template."""
