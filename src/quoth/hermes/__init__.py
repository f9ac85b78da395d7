"""The Hermes Agent door: `plugin` runs inside Hermes, and asks `bridge` in quoth's interpreter."""
