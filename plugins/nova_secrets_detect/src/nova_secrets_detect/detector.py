"""Runs the plugins of detect-secrets over a text, less what the team's baseline has accepted."""

from collections.abc import Iterator
from pathlib import Path

from nova_core.api import Finding, SecretDetector


class DetectSecretsDetector(SecretDetector):
    name = "detect-secrets"

    def find(self, text: str, path: str | None, root: Path) -> Iterator[Finding]:
        # Imported here, because every installed detector is made on each task, chosen or not.
        from nova_secrets_detect.baseline import FILE_NAME, read_baseline
        from nova_secrets_detect.scanning import scan

        baseline = read_baseline(root)
        for hit in scan(text, path, baseline.limits):
            is_own_hash = path == FILE_NAME and hit.reported in baseline.hashes
            if not is_own_hash and not baseline.accepts(hit, path):
                yield hit.finding
