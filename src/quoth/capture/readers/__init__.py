"""One reader for each transcript format. `table` lists them and `base` says what they do."""
