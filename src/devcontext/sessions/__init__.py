"""Work sessions, and what hooks remember of each conversation. All of it is private to the clone."""
