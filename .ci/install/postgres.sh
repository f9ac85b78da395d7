# PostgreSQL with pgvector, from conda-forge. The tests start a cluster of their own from it.
if [ ! -x "$TOOLS/postgres/bin/postgres" ]; then
    micromamba create -y -q -p "$TOOLS/postgres" -c conda-forge "postgresql>=18,<19" "pgvector>=0.8,<1"
fi
export QUOTHTEST_POSTGRES="$TOOLS/postgres/bin"
