// What the scripts share, and the sorting of tables. Every count comes from the run.
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (name, textContent, properties) => Object.assign(document.createElement(name), { textContent }, properties);
const collate = new Intl.Collator(undefined, { numeric: true }).compare;
// The lower edge of a bin such as <0.5, 0.5-2 or >=2. Any other name gives NaN.
const NUMBER = String.raw`-?[\d.]+(?:e[-+]\d+)?`;
const BIN = new RegExp(`^(?:<${NUMBER}|>=(${NUMBER})|(${NUMBER})-${NUMBER})$`);
const lowerEdge = (name, found = BIN.exec(name.trim())) => (found ? +(found[1] ?? found[2] ?? -Infinity) : NaN);
const byName = (a, b) => lowerEdge(a) - lowerEdge(b) || collate(a, b);
const whole = (number) => number.toLocaleString("en");
const fill = (sentence, counts) => sentence.replace(/\{(\w+)\}/g, (_, name) => whole(counts[name]));

function makeSortable(table) {
  const heads = all("thead th", table);
  const body = table.tBodies[0];
  const labels = table.classList.contains("labels-2") ? 2 : 1;

  function sort(head, column) {
    const isText = column < labels;
    const before = head.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : isText;
    const way = ascending ? 1 : -1;
    const text = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replace(/[,≈]/g, ""));
    const byText = (a, b) => way * byName(text(a), text(b));
    // A metric that isn't defined goes last either way.
    const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || way * (number(a) - number(b)) || 0;
    body.append(...[...body.rows].sort(isText ? byText : byNumber));
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  }

  heads.forEach((head, column) => {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => sort(head, column));
  });
}

// In a notebook's frame, a link to #matrix would load the notebook's own address.
function keepLinksInFrame() {
  for (const link of all("nav a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      one(link.getAttribute("href")).scrollIntoView();
    });
  }
}

document.documentElement.classList.add("scripted");
if (location.protocol === "about:") keepLinksInFrame();
all("table[data-sortable]").filter((table) => table.rows.length > 2).forEach(makeSortable);
