// The page is complete without this. It only looks up what was computed in advance.
"use strict";

function connectSlider(explorer) {
  const steps = JSON.parse(explorer.querySelector("script").textContent);
  const slider = explorer.querySelector("input");
  explorer.querySelectorAll("[hidden]").forEach((part) => (part.hidden = false));
  slider.addEventListener("input", () => {
    const [threshold, position, cells, values] = steps[slider.value];
    slider.setAttribute("aria-valuetext", threshold);
    explorer.querySelector("output").textContent = threshold;
    explorer.querySelectorAll(".cursor").forEach((cursor) => (cursor.style.left = `${position}%`));
    explorer.querySelectorAll(".live dd").forEach((fact, i) => (fact.textContent = values[i]));
    explorer.querySelectorAll(".live tbody td").forEach((cell, i) => {
      const [count, share, shade] = cells[i];
      cell.querySelector("b").textContent = count;
      cell.querySelector("span").textContent = share;
      cell.className = `h${shade}`;
    });
  });
}

function makeSortable(table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, column) => {
    if (heading.classList.contains("strip")) return;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const text = (row) => row.cells[column].textContent.trim();
      const number = (row) => Number(text(row).split(" ")[0].replace("−", "-").replace(/[,%]/g, ""));
      const compare = (a, b) =>
        isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b) || collator.compare(text(a), text(b)));
      body.append(...[...body.rows].sort(compare));
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
  if (body.rows.length > 12 || table.classList.contains("filtered")) addFilter(table);
}

function addFilter(table) {
  const filter = Object.assign(document.createElement("input"), { type: "search", className: "filter" });
  filter.placeholder = "Filter by name";
  filter.setAttribute("aria-label", filter.placeholder);
  filter.addEventListener("input", () => {
    for (const row of table.tBodies[0].rows) {
      const words = [...row.querySelectorAll("th, .words, .remark")].map((cell) => cell.textContent).join(" ");
      row.hidden = !words.toLowerCase().includes(filter.value.toLowerCase());
    }
  });
  table.parentElement.before(filter);
}

function markCurrentSection() {
  const links = [...document.querySelectorAll("nav a[href^='#']")];
  const reached = (link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3;
  const current = links.findLast(reached) || links[0];
  links.forEach((link) => (link === current ? link.setAttribute("aria-current", "true") : link.removeAttribute("aria-current")));
}

document.querySelectorAll(".explorer").forEach(connectSlider);
document.querySelectorAll("table.sortable").forEach(makeSortable);
addEventListener("scroll", markCurrentSection, { passive: true });
markCurrentSection();
