# The oldest SQLite that quoth accepts, from conda-forge.
if [ ! -x "$TOOLS/sqlite/bin/sqlite3" ]; then
    micromamba create -y -q -p "$TOOLS/sqlite" -c conda-forge "sqlite>=3.35,<3.36"
fi
export QUOTHTEST_SQLITE="$TOOLS/sqlite/bin/sqlite3"
