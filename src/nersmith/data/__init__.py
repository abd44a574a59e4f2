"""Records to Docs: repair, account, store and split, by one policy for every format."""
