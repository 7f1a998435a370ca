"""The claims `allocations` and `kl`, as docs/certificates/allocations.md defines it."""
