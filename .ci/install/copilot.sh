# GitHub Copilot CLI.
mkdir -p "$TOOLS/copilot"
npm install --prefix "$TOOLS/copilot" --no-audit --no-fund --loglevel=error @github/copilot@1.0.102
export QUOTHTEST_COPILOT="$TOOLS/copilot/node_modules/.bin"
