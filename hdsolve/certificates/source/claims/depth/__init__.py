"""The claim `depth`, which docs/certificates/depth.md defines."""
