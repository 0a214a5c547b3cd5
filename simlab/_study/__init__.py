"""Reading and checking studies, and expanding them into columns."""
