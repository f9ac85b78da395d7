# Hermes Agent in an environment of its own, and uv, with which `quoth update` is tested.
if [ ! -x "$TOOLS/hermes/bin/hermes" ]; then
    python3 -m venv "$TOOLS/hermes"
    "$TOOLS/hermes/bin/pip" install -q "hermes-agent[mcp]==0.19.0" "uv<1"
fi
export QUOTHTEST_HERMES="$TOOLS/hermes/bin" QUOTHTEST_UV="$TOOLS/hermes/bin/uv"
