# The embedding models and the reranker, from Hugging Face, prepared as a user's first run would.
export QUOTHTEST_MODELS="$TOOLS/models"
(
    export XDG_CACHE_HOME="$QUOTHTEST_MODELS" QUOTH_HOME="$(mktemp -d)"
    echo "worker.enabled = false" > "$QUOTH_HOME/config.toml"
    .venv/bin/quoth profile backfill default
    .venv/bin/quoth profile backfill multilingual
    rm -r "$QUOTH_HOME"
)
