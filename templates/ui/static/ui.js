// Sends each answer as it is given, copies dropped files, and shows a run's progress.
"use strict";

const byId = (id) => document.getElementById(id);
const showOffline = () => { byId("offline").hidden = false; };

// Requests go out one after another, so that a run always has the answers given before it.
let queue = Promise.resolve();
let waiting = 0;

function inTurn(task) {
  waiting += 1;
  document.body.setAttribute("aria-busy", "true");
  queue = queue.then(task).catch(showOffline).finally(() => {
    waiting -= 1;
    document.body.setAttribute("aria-busy", String(waiting > 0));
  });
}

// Only the parts that have changed are replaced, so that text being typed elsewhere stays.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.hasAttribute("data-parts")) return old.replaceWith(fresh);
  const wanted = [...fresh.children];
  const ids = new Set(wanted.map((part) => part.id));
  [...old.children].filter((part) => !part.id || !ids.has(part.id)).forEach((part) => part.remove());
  wanted.forEach((part, place) => {
    const present = old.children[place];
    if (present?.id === part.id) return update(present, part);
    [...old.children].find((other) => part.id && other.id === part.id)?.remove();
    old.insertBefore(part, old.children[place] ?? null);
  });
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// The form that was answered stays where it is on the screen, and the keyboard keeps its place.
function show(html, formId) {
  const top = () => byId(formId)?.getBoundingClientRect().top;
  const [before, focused] = [top(), document.activeElement];
  update(byId("main"), parse(html).getElementById("main"));
  const successor = focused.isConnected ? null : byId(focused.id);
  if (successor && !focused.closest(`#${formId}`) && focused.type === "text") {
    successor.value = focused.value;
  }
  successor?.focus({ preventScroll: true });
  scrollBy(0, top() - before || 0);
}

async function post(form, body) {
  const response = await fetch(form.getAttribute("action"), { method: "POST", body });
  if (response.status === 403) return showOffline();
  const html = await response.text();
  if (waiting === 1) show(html, form.id);
}

function send(form, button) {
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.set(button.name, button.value);
  inTurn(() => post(form, body));
}

async function request(address, options) {
  const response = await fetch(address, options);
  if (response.ok) return response.json();
  const problem = parse(await response.text()).querySelector("main .problem");
  throw new RangeError(problem?.textContent ?? byId("files").dataset.failed);
}

// `files` are pairs of a path, which starts with the name of what was dropped, and a file.
async function copyIn(files, progress) {
  const page = byId("files").dataset;
  if (!files.length) throw new RangeError(page.empty);
  if (files.some(([, file]) => file.size > page.limit)) throw new RangeError(page.tooLarge);
  const top = new URLSearchParams({ name: files[0][0].split("/")[0] });
  const { place } = await request(page.place, { method: "POST", body: top });
  let path;
  for (const [done, [name, file]] of files.entries()) {
    if (done) progress.value = done / files.length;
    const address = `${page.upload}?${new URLSearchParams({ place, name })}`;
    ({ path } = await request(address, { method: "PUT", body: file }));
  }
  return path;
}

// The path is sent only after the last file, so that half of a folder is never used.
function upload(zone, listFiles) {
  const [form, progress, problem] = [zone.closest("form"), zone.querySelector("progress"), zone.querySelector(".problem")];
  [progress.hidden, problem.hidden] = [false, true];
  progress.removeAttribute("value");
  inTurn(async () => {
    const body = new URLSearchParams(new FormData(form));
    try {
      body.set("value", await copyIn(await listFiles(), progress));
    } catch (error) {
      problem.textContent = error instanceof RangeError ? error.message : byId("files").dataset.failed;
      problem.hidden = false;
      return;
    } finally {
      progress.hidden = true;
    }
    await post(form, body);
  });
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const inner of some) found.push(await filesIn(inner));
  }
  return found.flat();
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  event.dataTransfer.dropEffect = event.target.closest?.(".drop") ? "copy" : "none";
});

addEventListener("drop", (event) => {
  event.preventDefault();
  const zone = event.target.closest(".drop");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  if (!zone || !items.length) return;
  const [entry, file] = [items[0].webkitGetAsEntry(), items[0].getAsFile()];
  upload(zone, () => {
    if (items.length > 1) throw new RangeError(byId("files").dataset.onlyOne);
    return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
  });
});

addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    upload(target.closest(".drop"), () => files);
    target.value = "";
  } else if (target.form?.hasAttribute("data-live")) {
    send(target.form);
  }
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.hasAttribute("data-live")) {
    event.preventDefault();
    send(form, event.submitter);
  } else if (form.id === "run") {
    event.preventDefault();
    inTurn(() => byId("run").submit());
  }
});

function showWhatNeedsAttention() {
  const first = document.querySelector(".attention:has(.problem:not([hidden]))") ?? document.querySelector(".attention");
  first?.scrollIntoView({ block: "center" });
}

addEventListener("click", (event) => {
  // Such a button isn't of the type submit, since Enter in a text field would then press it.
  if (event.target.matches("[data-submits]")) send(event.target.form, event.target);
  if (event.target.matches('[href="#attention"]')) {
    event.preventDefault();
    showWhatNeedsAttention();
  }
});

addEventListener("input", ({ target }) => {
  if (target.dataset.copiedTo) byId(target.dataset.copiedTo).textContent = target.value;
});

async function follow(address) {
  const { step, seconds } = await (await fetch(address)).json();
  if (step === undefined) return location.reload();
  byId("step").textContent = step;
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  await new Promise((wake) => setTimeout(wake, 400));
  return follow(address);
}

if (byId("running")) follow(byId("running").dataset.progress).catch(showOffline);
if (location.hash === "#attention") addEventListener("load", showWhatNeedsAttention);
