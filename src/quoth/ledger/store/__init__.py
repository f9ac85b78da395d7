"""All SQL, for SQLite and PostgreSQL, divided by what is stored."""
