"""The local web page, its JSON API, and MCP over HTTP."""
