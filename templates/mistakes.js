// The mistakes: their filters, their rows, and the enlarged picture.

const ROWS_AT_ONCE = 200;
// On paper, a lot or a score must not break in two.
const keepWhole = (cell) => cell.classList.toggle("short", cell.textContent.length <= 10);

// A row's cell is a text, or the number of a tag. Tags beyond the columns are only for finding it.
function filterMistakes() {
  const { tags, rows, breakdowns, words } = JSON.parse(one("#held").textContent);
  const [search, chip, table] = [one("#search"), one("#square"), one("#mistakes table")];
  const selects = all("#mistakes select");
  const cards = new Map(all(".cards figure").map((card) => [rows[card.dataset.row], card]));
  const numberOf = new Map(tags.map(([facet, text], tag) => [`${facet}\n${text}`, tag]));
  const textOf = (cell) => (typeof cell === "string" ? cell : tags[cell][1]);
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const ids = new Map(rows.map((row) => [row, folded(row[0])]));
  const lines = new Map();
  let square = null;
  let waiting = [];

  // From the whole run's counts; undefined where none was kept for this combination.
  function totalOf(chosen) {
    const fitting = breakdowns.find(({ facets }) => chosen.every((tag) => facets.includes(tags[tag]?.[0])));
    const groups = fitting?.groups.filter(([, own]) => chosen.every((tag) => own.includes(tag)));
    return groups?.reduce((sum, [count]) => sum + count, 0);
  }

  function tableRow(row) {
    if (lines.has(row)) return lines.get(row);
    const line = document.createElement("tr");
    for (const cell of row.slice(0, table.rows[0].cells.length)) {
      const mark = typeof cell === "number" && tags[cell][2];
      const box = line.insertCell();
      box.append(mark ? element("b", textOf(cell), { className: `mark ${mark}` }) : textOf(cell));
      keepWhole(box);
    }
    return lines.set(row, line).get(row);
  }

  // The table grows as it is scrolled, so that a key in the search lays out only a few rows.
  function showMoreRows() {
    table.tBodies[0].append(...waiting.splice(0, ROWS_AT_ONCE).map(tableRow));
  }

  function show() {
    const picked = selects.filter((select) => select.value);
    const chosen = [...picked.map((select) => +select.value), ...(square ? [numberOf.get(`square\n${square.key}`)] : [])];
    const filtered = rows.filter((row) => chosen.every((tag) => row.includes(tag)));
    const query = folded(search.value.trim());
    const found = new Set(query ? filtered.filter((row) => ids.get(row).includes(query)) : filtered);
    const inRun = breakdowns.length ? totalOf(chosen) : filtered.length;
    const total = inRun === filtered.length ? found.size : query ? undefined : inRun;

    for (const [row, card] of cards) card.hidden = !found.has(row);
    if (table) {
      waiting = [...found].filter((row) => !cards.has(row));
      table.tBodies[0].replaceChildren();
      showMoreRows();
      table.parentElement.hidden = table.rows.length === 1;
    }
    const sentence = total === undefined ? words.some : total > found.size ? words.part : words.all;
    one("#showing").textContent = fill(sentence, { count: found.size, total });
    one("#filters").textContent = [...picked.map((select) => textOf(+select.value)), square?.title, search.value].filter(Boolean).join(" · ");
    chip.hidden = !square;
    chip.textContent = square?.title ?? "";
    for (const list of all("#mistakes .cards, #mistakes .scroll")) list.scrollTop = 0;
  }

  // The filters live in the history, so that Back brings the controls and the list back together.
  const filters = () => ({ values: selects.map((select) => select.value), query: search.value, square });

  function update() {
    history.replaceState(filters(), "");
    show();
  }

  function restore(state) {
    if (state) {
      selects.forEach((select, index) => (select.value = state.values[index] ?? ""));
      search.value = state.query;
      square = state.square;
    }
    update();
  }

  function leadsTo(link, values, ownSquare) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      history.pushState(null, "");
      restore({ values, query: "", square: ownSquare });
      one("#mistakes").scrollIntoView();
      one("#mistakes").focus();
    });
  }

  for (const [index, select] of selects.entries()) {
    const own = [...tags.keys()].filter((tag) => tags[tag][0] === select.name);
    if (select.name !== "kind") own.sort((a, b) => byName(textOf(a), textOf(b)));
    select.append(...own.map((tag) => new Option(textOf(tag), tag)));
    select.addEventListener("input", update);
    const listings = all("[data-facet]").filter((each) => each.dataset.facet === select.name);
    const only = (tag) => selects.map((_, other) => (other === index ? tag : ""));
    for (const cell of listings.flatMap((listing) => all("td:first-child", listing))) {
      const tag = numberOf.get(`${select.name}\n${cell.textContent.trim()}`);
      if (tag === undefined) continue;
      cell.replaceChildren(element("a", textOf(tag), { href: "#mistakes" }));
      leadsTo(cell.firstChild, only(tag), null);
    }
    // In a chart, a shape's title starts with its value.
    for (const title of listings.flatMap((listing) => all("title", listing))) {
      const tag = numberOf.get(`${select.name}\n${title.textContent.split(" ")[0]}`);
      if (tag === undefined) continue;
      title.parentElement.classList.add("linked");
      leadsTo(title.parentElement, only(tag), null);
    }
  }
  for (const link of all(".matrix a")) leadsTo(link, [], { key: link.dataset.square, title: link.title });
  chip.addEventListener("click", () => {
    square = null;
    update();
    search.focus();
  });
  search.addEventListener("input", update);
  table?.parentElement.addEventListener("scroll", ({ target }) => {
    if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) showMoreRows();
  });
  if (table) all("th", table).forEach(keepWhole);
  // Closing a picture goes back too, and must leave the list where it was.
  addEventListener("popstate", () => JSON.stringify(history.state) === JSON.stringify(filters()) || restore(history.state));
  restore(history.state);
}

function enlargePictures() {
  const dialog = one("dialog");
  let cards, place, isInHistory;

  function show(wanted) {
    if (!cards[wanted]) return;
    place = wanted;
    const copy = cards[place].cloneNode(true);
    copy.querySelector(".views").inert = true;
    one("#enlarged").replaceChildren(...copy.children);
    one("#place").textContent = fill(one("#place").dataset.words, { count: place + 1, total: cards.length });
    // Not `disabled`, which would take the focus, and the arrow keys with it.
    one("#previous").ariaDisabled = place === 0;
    one("#next").ariaDisabled = place === cards.length - 1;
  }

  for (const button of all(".cards .views")) {
    button.addEventListener("click", () => {
      cards = all(".cards figure:not([hidden]) .views").map((views) => views.parentElement);
      show(cards.indexOf(button.parentElement));
      dialog.showModal();
      // An entry of its own in the history, so that Back closes the picture.
      history.pushState(history.state, "");
      isInHistory = true;
    });
  }
  addEventListener("popstate", () => {
    isInHistory = false;
    dialog.close();
  });
  dialog.addEventListener("close", () => isInHistory && history.back());
  one("#previous").addEventListener("click", () => show(place - 1));
  one("#next").addEventListener("click", () => show(place + 1));
  dialog.addEventListener("keydown", (event) => show(place + { ArrowLeft: -1, ArrowRight: 1 }[event.key]));
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog || event.target.closest("#close")) dialog.close();
  });
}

if (one("#held")) filterMistakes();
if (one("dialog")) enlargePictures();
