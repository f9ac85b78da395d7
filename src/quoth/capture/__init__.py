"""From transcript files to stored turns and checkpoints."""
