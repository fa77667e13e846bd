"""The MCP front end. Only `server` imports the SDK, which takes a second to load."""
