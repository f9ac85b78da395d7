"""From a session's turns to its summary, standing instructions and todos."""
