"use strict";
const FIRST_ROWS = 25;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

function duration(milliseconds) {
  const hours = milliseconds / 3.6e6;
  if (hours < 1.5) return `${Math.round(hours * 60)} minutes`;
  return hours < 72 ? `${Math.round(hours)} hours` : `${Math.round(hours / 24)} days`;
}

// The file may be opened, or left open, long after it was written.
function showAge() {
  const { writtenAt, asOf, lateAt } = document.body.dataset;
  const now = Date.now();
  const sinceWritten = now - Date.parse(writtenAt);
  // On a clock that is behind, the age that was written is nearer the truth.
  if (sinceWritten < 0) return;
  one("#page-age").textContent = ` (${duration(sinceWritten)} ago)`;
  if (!lateAt) return;
  one("#age").textContent = `${duration(now - Date.parse(asOf))} old`;
  one("#age").className = "live";
  if (now > Date.parse(lateAt)) all("[data-when-late]").forEach((note) => (note.hidden = false));
}

function sortTable(button) {
  const heading = button.parentElement;
  const table = heading.closest("table");
  const reverse = { ascending: "descending", descending: "ascending" };
  const order = reverse[heading.getAttribute("aria-sort")] ?? button.dataset.first;
  all("[aria-sort]", table).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  const words = new Intl.Collator(undefined, { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return { row, number: Number(dataset.sort ?? 0), text: dataset.sort ? "" : dataset.text ?? textContent };
  });
  const sign = order === "ascending" ? 1 : -1;
  keyed.sort((a, b) => sign * (a.number - b.number || words.compare(a.text, b.text)));
  table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
}

function setUpPatients(form) {
  const more = one("#shown button");
  const { ward, tag, text } = form.elements;
  // The first screenful never cuts off anyone whom the board puts first.
  const urgent = all("#patients .badge.high, #patients .badge.no_scores").length;
  let limit = Math.max(FIRST_ROWS, urgent);

  function filter() {
    const wanted = text.value.trim().toLowerCase();
    const rows = all("#patients tbody tr");
    let matches = 0;
    for (const row of rows) {
      const words = `${row.cells[1].textContent} ${row.dataset.admission}`.toLowerCase();
      row.hidden = !(
        (!ward.value || row.dataset.ward === ward.value) &&
        (!tag.value || row.dataset.tags.split(" ").includes(tag.value)) &&
        words.includes(wanted)
      );
      row.classList.toggle("later", !row.hidden && ++matches > limit);
    }
    const chosen = [ward, tag].filter((list) => list.value).map((list) => list.selectedOptions[0].text);
    if (wanted) chosen.push(`“${wanted}”`);
    one("#filtered").hidden = !chosen.length;
    one("#filtered").textContent = `${matches} of ${rows.length} patients: ${chosen.join(", ")}`;
    one("#shown span").textContent = `Showing ${Math.min(matches, limit)} of ${matches}.`;
    more.hidden = matches <= limit;
  }

  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  one("#patients thead").addEventListener("click", filter);
  more.addEventListener("click", () => {
    limit = Infinity;
    filter();
  });
  for (const link of all("#wards tbody a")) {
    link.addEventListener("click", () => {
      form.reset();
      ward.value = link.closest("tr").dataset.ward;
      filter();
    });
  }
  // A browser that restores the form's values does so after this script has run.
  addEventListener("pageshow", filter);
  filter();
}

showAge();
setInterval(showAge, 30000);
addEventListener("beforeprint", () => {
  showAge();
  all("#forecast details").forEach((details) => (details.open = true));
});
document.addEventListener("visibilitychange", showAge);
all("th button").forEach((button) => button.addEventListener("click", () => sortTable(button)));
all("#filters").forEach(setUpPatients);
