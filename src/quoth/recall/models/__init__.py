"""The models behind search: where they come from, and how they are run."""

import os

# These libraries report to their makers unless told not to, and each reads its switch once, as it
# is imported. Only the modules of this package import them, so this always comes first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_XET_TELEMETRY_ENABLED"] = "0"
