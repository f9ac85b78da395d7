"""Managing agents, projects, rights, teams and a server's accounts."""
