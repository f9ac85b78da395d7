"""The commands, by topic. `doors.cli.table` names them."""
