"""The short cut for the search in the claim `panel`."""
