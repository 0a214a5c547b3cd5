"""One report model and its renderings: HTML, PDF, Markdown and XLSX. Knows no game."""
