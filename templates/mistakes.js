// The mistakes: their filters, their rows, and the enlarged picture.

// A row's cell is a text, or the number of a tag. Tags beyond the columns are only for finding it.
function filterMistakes() {
  const { tags, rows, breakdowns, words } = JSON.parse(one("#held").textContent);
  const [search, chip, table] = [one("#search"), one("#square"), one("#mistakes table")];
  const selects = all("#mistakes select");
  const cards = new Map(all(".cards figure").map((card) => [rows[card.dataset.row], card]));
  const numberOf = new Map(tags.map(([facet, text], tag) => [`${facet}\n${text}`, tag]));
  const textOf = (cell) => (typeof cell === "string" ? cell : tags[cell][1]);
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const texts = new Map(rows.map((row) => [row, row.filter((cell) => tags[cell]?.[0] !== "square").map((cell) => folded(textOf(cell)))]));
  const wholeValues = new Set([...texts.values()].flat());
  let square = null;

  // A word that is some row's whole value must match whole, so that L1 doesn't find L10.
  function searchFor(query) {
    const wanted = wholeValues.has(query) ? [query] : query.split(/\s+/);
    const has = (text, word) => (wholeValues.has(word) ? text === word : text.includes(word));
    return (row) => wanted.every((word) => texts.get(row).some((text) => has(text, word)));
  }

  // From the whole run's counts; undefined where none was kept for this combination.
  function totalOf(chosen) {
    const fitting = breakdowns.find(({ facets }) => chosen.every((tag) => facets.includes(tags[tag]?.[0])));
    const groups = fitting?.groups.filter(([, own]) => chosen.every((tag) => own.includes(tag)));
    return groups?.reduce((sum, [count]) => sum + count, 0);
  }

  function tableRow(row) {
    const line = document.createElement("tr");
    for (const cell of row.slice(0, table.rows[0].cells.length)) {
      const mark = typeof cell === "number" && tags[cell][2];
      line.insertCell().append(mark ? element("b", textOf(cell), { className: `mark ${mark}` }) : textOf(cell));
    }
    return line;
  }

  function show() {
    const picked = selects.filter((select) => select.value);
    const chosen = [...picked.map((select) => +select.value), ...(square ? [numberOf.get(`square\n${square.key}`)] : [])];
    const filtered = rows.filter((row) => chosen.every((tag) => row.includes(tag)));
    const query = folded(search.value.trim());
    const found = new Set(query ? filtered.filter(searchFor(query)) : filtered);
    const inRun = breakdowns.length ? totalOf(chosen) : filtered.length;
    const total = inRun === filtered.length ? found.size : query ? undefined : inRun;

    for (const [row, card] of cards) card.hidden = !found.has(row);
    if (table) {
      table.tBodies[0].replaceChildren(...[...found].filter((row) => !cards.has(row)).map(tableRow));
      // On paper, a lot or a score must not break in two.
      for (const cell of all("th, td", table)) cell.classList.toggle("short", cell.textContent.length <= 10);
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
  function update() {
    history.replaceState({ values: selects.map((select) => select.value), query: search.value, square }, "");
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
  addEventListener("popstate", () => restore(history.state));
  restore(history.state);
}

function enlargePictures() {
  const dialog = one("dialog");
  let cards, place;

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
    });
  }
  one("#previous").addEventListener("click", () => show(place - 1));
  one("#next").addEventListener("click", () => show(place + 1));
  dialog.addEventListener("keydown", (event) => show(place + { ArrowLeft: -1, ArrowRight: 1 }[event.key]));
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog || event.target.closest("#close")) dialog.close();
  });
}

if (one("#held")) filterMistakes();
if (one("dialog")) enlargePictures();
