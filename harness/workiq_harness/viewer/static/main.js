// Fills each row when it is opened, and makes links within the page open their target.

const calls = document.getElementById("calls");
const callList = calls && new CallList(calls, highlight);

/** Marks what the row's findings are about, and what is being searched for. */
function highlight(row, { unfold = true } = {}) {
  fillRow(row);
  const body = row.querySelector(".body");
  const patterns = [...causesIn(row), ...(calls?.contains(row) ? callList.patterns : [])];
  markAll(body, []);
  if (unfold) unfoldMatches(body, patterns);
  markAll(body, patterns);
  scrollBoxesToMarks(body);
}

/** `finding` is a position among the row's findings. */
function reveal(row, finding) {
  callList?.include(row);
  row.open = true;
  highlight(row);
  const target = row.querySelectorAll(".finding")[finding] ?? row.querySelector("summary");
  row.scrollIntoView();
  target.focus();
}

function rowAt(hash) {
  const target = document.getElementById(hash.slice(1));
  return target?.matches(".row") ? target : null;
}

function onToggle({ target }) {
  if (!target.open) return;
  folds.get(target)?.open();
  const row = target.closest(".row");
  if (row) highlight(row, { unfold: target === row });
}

function onClick(event) {
  const link = event.target.closest('a[href^="#"]');
  const row = link && rowAt(link.hash);
  if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  reveal(row, link.dataset.finding);
}

function onNewAddress() {
  const row = rowAt(location.hash);
  if (row) reveal(row);
}

document.querySelectorAll(".answer").forEach(fillAnswer);
document.querySelectorAll("button[data-field]").forEach(offerAllValues);
document.addEventListener("toggle", onToggle, true); // it does not bubble, so it is caught on its way down
document.addEventListener("click", onClick);
addEventListener("hashchange", onNewAddress);
onNewAddress();
