"use strict";
{% include "ages.js" %}
{% include "finding.js" %}
const FIRST_ROWS = 25;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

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

// A part's data-ward is its ward, or "all". One of class "own" is only for when its ward is chosen.
function showWard(ward) {
  for (const part of all("[data-ward]")) {
    part.hidden = ward.value ? part.dataset.ward !== ward.value : part.matches(".own");
    if (ward.value && part.matches("details")) part.open = true;
  }
  one("#ward-shown").hidden = !ward.value;
  one("#ward-shown").textContent = `${ward.selectedOptions[0].text} only`;
}

function setUpFilters(form) {
  const [ward, more, elsewhere] = ["#ward", "#shown button", "#elsewhere"].map(one);
  const { tag, text } = form.elements;
  // The first screenful never cuts off anyone whom the board puts first.
  const urgent = all("#patients .badge.high, #patients .badge.no_scores").length;
  let limit = Math.max(FIRST_ROWS, urgent);

  function filter() {
    showWard(ward);
    const wanted = text.value.trim();
    const rows = all("#patients .cards > tbody > tr");
    const missed = [];
    let matches = 0;
    for (const row of rows) {
      const isFound = !wanted || describes(wanted, labelsOf(row));
      row.hidden ||= !isFound || Boolean(tag.value && !row.dataset.tags.split(" ").includes(tag.value));
      row.classList.toggle("later", !row.hidden && ++matches > limit);
      if (wanted && isFound && row.hidden) missed.push(labelsOf(row).ward);
    }
    const chosen = [ward, tag].filter((list) => list.value).map((list) => list.selectedOptions[0].text);
    if (wanted) chosen.push(`“${wanted}”`);
    one("#filtered").hidden = !chosen.length;
    one("#filtered").textContent = `${matches} of ${rows.length} patients: ${chosen.join(", ")}`;
    elsewhere.hidden = !missed.length;
    elsewhere.firstChild.textContent = `The filters hide ${missed.length} more, on ${[...new Set(missed)].join(", ")}.`;
    one("#shown span").textContent = `Showing ${Math.min(matches, limit)} of ${matches}.`;
    more.hidden = matches <= limit;
  }

  // The address keeps the ward through a reload, and in a bookmark.
  function choose(key) {
    ward.value = key;
    filter();
    const address = new URL(location);
    address.search = key && `ward=${key}`;
    history.replaceState(null, "", address);
  }

  function showEveryone() {
    limit = Infinity;
    filter();
  }

  function onClick(selector, act) {
    for (const each of all(selector)) each.addEventListener("click", () => act(each.dataset));
  }

  form.hidden = ward.parentElement.hidden = false;
  ward.value = new URLSearchParams(location.search).get("ward");
  ward.selectedIndex = Math.max(ward.selectedIndex, 0);
  ward.addEventListener("change", () => choose(ward.value));
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  onClick("#patients thead", filter);
  onClick("#shown button", showEveryone);
  onClick("#elsewhere button", () => choose((tag.value = "")));
  onClick("[data-choose]", (link) => (form.reset(), choose(link.choose)));
  onClick(".worse a", (link) => (form.reset(), (tag.value = link.tag ?? ""), showEveryone()));
  // A browser that restores the form's values does so after this script has run.
  addEventListener("pageshow", filter);
  filter();
}

showAges();
setInterval(showAges, 30000);
addEventListener("beforeprint", () => {
  showAges();
  all("#discharges details").forEach((details) => (details.open = true));
});
document.addEventListener("visibilitychange", showAges);
all("th button").forEach((button) => button.addEventListener("click", () => sortTable(button)));
all("#filters").forEach(setUpFilters);
