"""Writing certificates, and the checker that reads them.

`checker.py` is generated from the modules in `source/`. The rest of hdsolve imports `checker.py`, never those.
`quick/` has the compiled short cuts that `verify` takes.
"""
