"""The claim `allocations`, as docs/certificates/allocations.md defines it."""
