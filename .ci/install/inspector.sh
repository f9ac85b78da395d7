# The MCP Inspector, in the last release that runs on Debian's Node.js.
mkdir -p "$TOOLS/inspector"
npm install --prefix "$TOOLS/inspector" --no-audit --no-fund --loglevel=error \
    @modelcontextprotocol/inspector@0.15.0
export QUOTHTEST_INSPECTOR="$TOOLS/inspector/node_modules/.bin/mcp-inspector"
