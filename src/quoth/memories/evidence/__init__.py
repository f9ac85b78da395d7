"""What a memory rests on (quotes, anchors, file facts), and whether that holds."""
