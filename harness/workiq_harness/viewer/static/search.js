// Filters a cassette's calls. Only a page of the matches is laid out at a time.

// A quotation mark opens a phrase only at the start of a word, and may not be closed yet.
const TERM = /["“]([^"“”]*)(?:["”]|$)|\S+/g;

class CallList {
  /** One for each word or phrase that is searched for. */
  patterns = [];
  #texts = new Map();

  /** `highlight(row)` brings the marks of an open row up to date. */
  constructor(list, highlight) {
    const byId = (id) => document.getElementById(id);
    this.highlight = highlight;
    this.rows = [...list.querySelectorAll(".row")];
    this.pageSize = this.limit = Number(list.dataset.pageSize);
    this.matches = this.rows;
    [this.words, this.tool, this.failed] = ["words", "tool", "failed"].map(byId);
    [this.count, this.none, this.more] = ["count", "none", "more"].map(byId);

    document.querySelector(".filters").addEventListener("input", () => this.filter());
    this.words.addEventListener("focus", () => this.readAhead(), { once: true });
    this.more.addEventListener("click", () => this.showMore());
    document.addEventListener("keydown", (event) => this.focusOnSlash(event));
  }

  /** The call's tool and the values that the file holds for it. */
  textOf(row) {
    if (!this.#texts.has(row)) this.#texts.set(row, textOfValues([toolOf(row), recordOf(row).payloads]));
    return this.#texts.get(row);
  }

  /** Reads the calls between keystrokes, so that the first search has less to do. */
  readAhead(from = 0) {
    const to = from + this.pageSize;
    for (const row of this.rows.slice(from, to)) this.textOf(row);
    if (to < this.rows.length) setTimeout(() => this.readAhead(to));
  }

  filter() {
    const terms = [...this.words.value.matchAll(TERM)].map(([word, phrase]) => phrase ?? word);
    this.patterns = terms.filter((term) => term.trim()).map(phrasePattern);
    this.matches = this.rows.filter((row) => {
      if (this.failed.checked && !row.classList.contains("failed")) return false;
      if (this.tool.value && toolOf(row) !== this.tool.value) return false;
      return this.patterns.every((pattern) => pattern.test(this.textOf(row)));
    });
    this.limit = this.pageSize;
    this.show();
  }

  showMore() {
    const next = this.matches[this.limit];
    this.limit += this.pageSize;
    this.show();
    next.querySelector("summary").focus();
  }

  /** Shows a row that a link leads to, wherever it is in the list. */
  include(row) {
    if (!row.hidden) return;
    row.hidden = false;
    this.none.hidden = true;
    this.showMatches(row, []);
  }

  show() {
    const visible = new Set(this.matches.slice(0, this.limit));
    for (const row of this.rows) {
      if (row.hidden === visible.has(row)) row.hidden = !row.hidden;
    }
    for (const row of visible) this.showMatches(row, this.patterns);
    const [found, all] = [this.matches, this.rows].map((rows) => rows.length.toLocaleString("en"));
    const total = `${all} ${all === "1" ? "call" : "calls"}`;
    this.count.textContent = found === all ? total : `${found} of ${total}`;
    this.none.hidden = this.matches.length > 0;
    this.more.hidden = this.matches.length <= this.limit;
  }

  /** Says why a row matches without opening it: what its line does not show is quoted below. */
  showMatches(row, patterns) {
    const summary = row.querySelector("summary");
    summary.querySelector(".excerpt")?.remove();
    const unseen = patterns.filter((pattern) => !pattern.test(summary.textContent));
    const excerpts = new Set(unseen.map((pattern) => excerpt(this.textOf(row), pattern)));
    if (excerpts.size) summary.append(element("span", { className: "excerpt" }, [...excerpts].join(" · ")));
    markAll(summary, patterns);
    if (row.open) this.highlight(row);
  }

  focusOnSlash(event) {
    if (event.key !== "/" || event.target === this.words || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.words.focus();
  }
}

function toolOf(row) {
  return row.querySelector(".name").textContent;
}
