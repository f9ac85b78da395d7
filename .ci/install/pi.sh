# The pi coding agent, with a Node of its own: it needs version 22 or later.
[ -e "$TOOLS/pi/bin/node" ] || micromamba create -y -q -p "$TOOLS/pi" -c conda-forge "nodejs>=22.19"
PATH="$TOOLS/pi/bin:$PATH" npm install --silent --global --ignore-scripts \
    --prefix "$TOOLS/pi" @earendil-works/pi-coding-agent@1.11.0
export QUOTHTEST_PI="$TOOLS/pi/bin"
