"""Reading a fact out of English prose, by rules: which value it names, and whether it means it."""
