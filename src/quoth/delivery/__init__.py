"""What reaches an agent or a person unasked: the briefing, hints, and the review queue."""
