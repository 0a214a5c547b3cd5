"""Pages for a rulebook: the numbers to print, in a book's words, and nothing else."""
