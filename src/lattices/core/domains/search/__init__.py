"""One search over windows, projects, sessions, terminals, processes and screen text."""
