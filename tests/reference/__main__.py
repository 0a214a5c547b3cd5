from tests.reference import FOLDER, pages

current = pages()
for path in FOLDER.glob("*.md"):
    path.unlink()
for name, text in current.items():
    (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
