"""OAuth 2.1 for remote MCP: the SDK speaks the protocol, and a person gives consent."""
