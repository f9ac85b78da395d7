"""Git as evidence: commit messages, the sessions that led to them, and branches that merged."""
