"""Every format that `quoth import` reads.

An entry names a function `(ctx, source, options) -> Report`, and says what `source` is.
"""

FORMATS: dict[str, tuple[str, str]] = {
    # quoth's own
    # Other products
}
