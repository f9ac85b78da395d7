# The MCP conformance suite, with a Node of its own: it needs version 22 or later.
if [ ! -e "$TOOLS/conformance/bin/conformance" ]; then
    micromamba create -y -q -p "$TOOLS/conformance" -c conda-forge "nodejs>=22"
    PATH="$TOOLS/conformance/bin:$PATH" npm install --silent --global --ignore-scripts \
        --prefix "$TOOLS/conformance" "@modelcontextprotocol/conformance@0.1"
fi
export QUOTHTEST_CONFORMANCE="$TOOLS/conformance/bin"
