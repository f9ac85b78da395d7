"""The MCP tools, and their door over stdio."""
