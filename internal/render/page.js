"use strict";

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

/**
 * Orders two cells of a column. What has no figure comes last either way.
 * @param {HTMLElement} a
 * @param {HTMLElement} b
 * @param {number} sign 1 for ascending, -1 for descending
 * @param {Intl.Collator} collator
 * @returns {number}
 */
function compareCells(a, b, sign, collator) {
  const x = a.dataset.v, y = b.dataset.v;
  if (x !== undefined && y !== undefined) return sign * (Number(x) - Number(y));
  if (x !== y) return x === undefined ? 1 : -1;
  return sign * collator.compare(a.textContent, b.textContent);
}

/**
 * Makes a table sort, filter and unfold.
 * @param {HTMLElement} box
 */
function enliven(box) {
  const body = box.querySelector("tbody");
  const rows = [...body.rows];
  const filter = box.querySelector("input");
  const status = box.querySelector("[role=status]");
  const unfold = box.querySelector(".tools button");
  let limit = Number(box.dataset.folded);

  function show() {
    if (!filter) return;
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matched = 0;
    for (const row of rows) {
      const text = words.length ? [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase() : "";
      row.hidden = !words.every(word => text.includes(word)) || ++matched > limit;
    }
    status.textContent = `${Math.min(matched, limit)} of ${rows.length} rows shown` + (words.length ? `, ${matched} matching` : "");
    unfold.hidden = matched <= limit;
  }

  const heads = [...box.querySelectorAll("th")];
  heads.forEach((head, i) => head.addEventListener("click", () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    const collator = new Intl.Collator("en", { numeric: true });
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((a, b) => compareCells(a.cells[i], b.cells[i], sign, collator));
    body.replaceChildren(...rows);
    show();
  }));
  filter?.addEventListener("input", show);
  unfold?.addEventListener("click", () => {
    limit = Infinity;
    show();
    box.querySelector(".scroll").focus({ preventScroll: true });
  });
  show();
}

document.querySelectorAll(".table").forEach(enliven);

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.section:not([open])");
  folded.forEach(section => section.open = true);
  addEventListener("afterprint", () => folded.forEach(section => section.open = false), { once: true });
});
