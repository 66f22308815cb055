// Marks words in what is shown, and opens the folds that hide them.

const MAX_MARKS = 2_000;
const CONTEXT = 50;

/** Matches the words in any case, and with any white space between them. */
function phrasePattern(phrase) {
  const escaped = phrase.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+"), "i");
}

/** Replaces the marks under `root`. Keys and headings are not values, and get none. */
function markAll(root, patterns) {
  for (const mark of root.querySelectorAll("mark:not(.cause)")) mark.replaceWith(mark.textContent);
  root.normalize();
  if (!patterns.length) return;
  const sources = patterns.map(({ source }) => source).sort((a, b) => b.length - a.length);
  const any = new RegExp(`(${sources.join("|")})`, "i");
  const marked = (part, index) => (index % 2 ? element("mark", {}, part) : part);
  for (const node of valueNodes(root).filter(({ data }) => any.test(data)).slice(0, MAX_MARKS)) {
    const parts = node.data.split(any, 2 * MAX_MARKS + 1);
    const rest = node.data.slice(parts.join("").length);
    node.replaceWith(...parts.map(marked), rest);
  }
}

function valueNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.filter((node) => !node.parentElement.closest(".key, dt, .fold > summary, .finding"));
}

/** For each pattern that nothing in view matches, opens the first fold that holds it. */
function unfoldMatches(root, patterns) {
  for (const pattern of patterns) {
    const shows = (node) => pattern.test(node.data) && !node.parentElement.closest(".fold:not([open])");
    if (valueNodes(root).some(shows)) continue;
    const hidden = [...root.querySelectorAll(".fold")].map((details) => folds.get(details));
    hidden.find(({ value }) => pattern.test(textOfValues(value)))?.open();
  }
}

/** A long text scrolls inside its box, where a mark could be out of sight. */
function scrollBoxesToMarks(root) {
  for (const box of root.querySelectorAll("pre, .passage")) {
    const mark = box.querySelector("mark");
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 2;
  }
}

/** The first match in a `textOfValues`, with a little of the same value on each side. */
function excerpt(text, pattern) {
  const { index, 0: match } = pattern.exec(text);
  const side = (from, to) => text.slice(Math.max(from, 0), to).split(BETWEEN_VALUES);
  const before = side(index - CONTEXT, index).at(-1);
  const after = side(index + match.length, index + match.length + CONTEXT)[0];
  const cut = (part) => (part.length === CONTEXT ? "…" : "");
  return cut(before) + before + match + after + cut(after);
}
