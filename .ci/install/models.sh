# The embedding models and the reranker, from Hugging Face, prepared as a user's first run would.
export QUOTHTEST_MODELS="$TOOLS/models"
(
    export XDG_CACHE_HOME="$QUOTHTEST_MODELS" QUOTH_HOME="$(mktemp -d)"
    echo "worker.enabled = false" > "$QUOTH_HOME/config.toml"
    # A document brings in the second model.
    echo "The ferry leaves at six." > "$QUOTH_HOME/notes.txt"
    .venv/bin/quoth ingest "$QUOTH_HOME/notes.txt" --project "$QUOTH_HOME"
    .venv/bin/quoth profile backfill default
    .venv/bin/quoth profile backfill multilingual
    rm -r "$QUOTH_HOME"
)
