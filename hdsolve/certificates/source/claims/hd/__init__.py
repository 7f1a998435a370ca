"""The claim `hd`, as docs/certificates/haystack.md defines it."""
