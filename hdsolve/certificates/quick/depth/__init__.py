"""The short cut for the lemmas of the claim `depth`.

`lemmas` is the way in, and `following` takes the steps in batches. `stating` works out what each lemma says, in the
file's order. `queries` and `costs` then confirm the lemmas of the two families, in any order and on all threads.
"""
