// A click on a heading sorts by that column, a second reverses it, and a third restores the report's order.
const collator = new Intl.Collator("en", { numeric: true });
const NEXT_ORDER = { none: "ascending", ascending: "descending", descending: "none" };

function compare(one, other, numeric, sign) {
  if (!numeric) return sign * collator.compare(one.textContent, other.textContent);
  const [a, b] = [one, other].map((cell) => parseFloat(cell.dataset.sort ?? cell.textContent));
  if (isNaN(a) || isNaN(b)) return isNaN(a) - isNaN(b); // blanks go last either way
  return sign * ((a > b) - (a < b));
}

for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0];
  const original = [...body.rows];
  table.tHead.addEventListener("click", (event) => {
    const heading = event.target.closest("th[scope=col]");
    if (!heading) return;
    const order = NEXT_ORDER[heading.getAttribute("aria-sort") ?? "none"];
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    const rows = [...original];
    if (order !== "none") {
      heading.setAttribute("aria-sort", order);
      const at = heading.cellIndex;
      const numeric = !heading.classList.contains("text");
      rows.sort((a, b) => compare(a.cells[at], b.cells[at], numeric, order === "ascending" ? 1 : -1));
    }
    body.replaceChildren();
    for (const row of rows) body.append(row);
  });
}
