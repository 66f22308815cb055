"""The ways in: each turns what a client sends into calls, and their replies back."""

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
MCP_PATH = "/mcp"
