"""One reader an agent. Each turns a transcript into events, as a stream, and never writes to it."""
