# Chromium for the web page's tests, and axe to judge its accessibility.
command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium; }
npm install --prefix "$TOOLS/axe" --no-audit --no-fund --loglevel=error axe-core@4
export QUOTHTEST_AXE="$TOOLS/axe/node_modules/axe-core/axe.min.js"
