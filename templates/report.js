// The interactions. Every figure is in the page already; nothing is computed here.
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function filterMistakes() {
  const [kind, search, chip] = [one("#kind"), one("#search"), one("#square")];
  const items = all("#mistakes [data-kind]");
  const table = one("#mistakes .scroll");
  const words = (item) => all("figcaption, td", item).map((part) => part.textContent).join(" ");
  const texts = items.map((item) => words(item).toLowerCase());
  let square = "";

  function apply() {
    const wanted = search.value.trim().toLowerCase();
    // A new miss is a miss too.
    const kinds = kind.value === "missed" ? ["missed", "newly_missed"] : [kind.value];
    items.forEach((item, index) => {
      item.hidden = !(
        (!kind.value || kinds.includes(item.dataset.kind)) &&
        (!square || item.dataset.square === square) &&
        texts[index].includes(wanted)
      );
    });
    const showing = items.filter((item) => !item.hidden).length;
    one("#showing").textContent = `${showing} / ${items.length}`;
    one("#no-match").hidden = showing > 0;
    chip.hidden = !square;
    if (table) table.hidden = !table.querySelector("tbody tr:not([hidden])");
  }

  for (const link of all(".matrix a")) {
    link.addEventListener("click", () => {
      square = link.dataset.square;
      chip.textContent = link.title;
      kind.value = search.value = "";
      apply();
    });
  }
  chip.addEventListener("click", () => {
    square = "";
    apply();
    search.focus();
  });
  kind.addEventListener("input", apply);
  search.addEventListener("input", apply);
  apply();
}

function enlargePictures() {
  const dialog = one("dialog");
  let current;

  function show(card) {
    current = card;
    const copy = card.cloneNode(true);
    copy.querySelector(".views").inert = true;
    one("#enlarged").replaceChildren(...copy.children);
    if (!dialog.open) dialog.showModal();
  }

  for (const button of all(".cards .views")) {
    button.addEventListener("click", () => show(button.parentElement));
  }
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog || event.target.closest("#close")) dialog.close();
  });
  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const cards = all(".cards figure:not([hidden]):has(.views)");
    const next = step && cards[cards.indexOf(current) + step];
    if (next) show(next);
  });
}

function tryThresholds() {
  const slider = one("#slider");
  const stops = JSON.parse(one("#stops").textContent);

  function move() {
    const [threshold, missKill, overkill, x, y, scoreX] = stops[slider.value];
    const readings = [threshold, missKill, overkill];
    all(".what-if output").forEach((output, index) => (output.textContent = readings[index]));
    slider.setAttribute("aria-valuetext", threshold);
    one("#trial-point").setAttribute("transform", `translate(${x} ${y})`);
    one("#trial-line").setAttribute("transform", `translate(${scoreX} 0)`);
  }

  slider.addEventListener("input", move);
  move();
}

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
    const number = (row) => parseFloat(text(row).replaceAll(",", ""));
    const byText = (a, b) => way * text(a).localeCompare(text(b), undefined, { numeric: true });
    // A figure that isn't defined goes last either way.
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
  for (const link of all('a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      one(link.getAttribute("href")).scrollIntoView();
    });
  }
}

document.documentElement.classList.add("scripted");
if (one("#kind")) filterMistakes();
if (one("dialog")) enlargePictures();
if (one("#slider")) tryThresholds();
if (location.protocol === "about:") keepLinksInFrame();
all("table[data-sortable]").filter((table) => table.rows.length > 2).forEach(makeSortable);
