"""Leaves libraries out of an install where they have no wheel.

Without those that run the models, search is by keyword. Without tree-sitter, anchors read code as
plain text. Markers name most such platforms. They cannot name Alpine or an old macOS, so those are
recognised here, when the package is built on them.
"""

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import sys_tags

_HAS_WHEELS = (
    "python_version < '3.14' or (python_version < '3.15'"
    " and (sys_platform != 'darwin' or platform_machine != 'x86_64'))"
)


def dependencies(config, platforms):
    """The requirements, for a machine that takes wheels with these platform tags."""
    if any(tag.startswith("musllinux") for tag in platforms):
        on_arm = any(tag.endswith("aarch64") for tag in platforms)
        return [d for d in config["dependencies"] if not (on_arm and d.startswith("tree-sitter"))]
    old_mac = "macosx_11_0_arm64" in platforms and "macosx_14_0_arm64" not in platforms
    marker = "python_version < '3.14'" if old_mac else _HAS_WHEELS
    return config["dependencies"] + [f"{name}; {marker}" for name in config["model-dependencies"]]


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        metadata["dependencies"] = dependencies(self.config, {tag.platform for tag in sys_tags()})
