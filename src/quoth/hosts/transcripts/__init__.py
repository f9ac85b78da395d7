"""What a reader is, and the transcript formats that belong to no host."""
