# The real agent hosts, and tmux to type into them.
mkdir -p "$TOOLS/hosts"
echo '{"allowScripts": {"@anthropic-ai/claude-code": true, "opencode-ai": true}}' >"$TOOLS/hosts/package.json"
npm install --prefix "$TOOLS/hosts" --no-audit --no-fund --loglevel=error \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
    opencode-ai@1.19.5
command -v tmux >/dev/null || { apt-get update -qq && apt-get install -y -qq tmux; }
export QUOTHTEST_HOSTS="$TOOLS/hosts/node_modules/.bin"

# OpenCode 2 has the same program name, so it gets a folder of its own.
mkdir -p "$TOOLS/opencode2"
echo '{"allowScripts": {"@opencode/cli": true}}' >"$TOOLS/opencode2/package.json"
npm install --prefix "$TOOLS/opencode2" --no-audit --no-fund --loglevel=error @opencode/cli@2.2.5
export QUOTHTEST_OPENCODE2="$TOOLS/opencode2/node_modules/.bin"
