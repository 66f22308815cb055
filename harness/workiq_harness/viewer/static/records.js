// Shows a record: its findings, errors and text, the sources that the text cites, and its payloads.

const lines = document.getElementById("records").textContent.split("\n");

function recordOf(node) {
  return parseExactly(lines[node.dataset.record]);
}

/** The record's text and its cards, with citations that lead from the one to the other. */
function evidence(node, { markdown: text, cards: stated = [], items = [], payloads }) {
  const cards = [...stated, ...items.map((path) => ({ item: valueAt(payloads.Result, path) }))];
  const anchor = (index) => `source-${node.dataset.record}-${index + 1}`;
  const isShort = (id) => /^h?\d{1,4}$/.test(id);
  const numbers = cards.map((card) => (isShort(card.id) ? card.id : ""));

  function cite(words, ...keys) {
    const index = cards.findIndex((card) => keys.includes(card.id) || keys.includes(card.url));
    if (index < 0) return null;
    numbers[index] ||= words;
    const title = cards[index].title ?? cards[index].url ?? "";
    return element("a", { className: "citation", href: `#${anchor(index)}`, title }, words);
  }

  return {
    text: text && markdown(text, cite),
    cards: cards.map((card, index) => sourceCard(card, anchor(index), numbers[index])),
  };
}

function findingCallout({ field, problem, excerpts }) {
  const quoted = ([before, cause, after]) =>
    element("blockquote", {}, before, element("mark", { className: "cause" }, cause), after);
  const heading = [element("strong", {}, problem), " in ", element("code", {}, field)];
  return element("div", { className: "callout bad finding", tabIndex: -1 }, heading, excerpts.map(quoted));
}

function code(text) {
  const value = spelledValue(text);
  return value === text ? codeBlock(text) : jsonBlock(value);
}

/** Builds the row's body, unless it has one. */
function fillRow(row) {
  if (row.querySelector(".body")) return;
  const record = recordOf(row);
  const { findings = [], errors = [], payloads = {} } = record;
  const { text, cards } = evidence(row, record);
  const shown = [
    ...errors.map((error) => element("p", { className: "callout bad" }, error)),
    record.advice && element("p", { className: "callout warn" }, record.advice),
    text,
    record.code && code(record.code),
    ...cards,
  ].filter(Boolean);
  const folded = Object.entries(payloads).map(([heading, value]) => fold(heading, value, jsonBlock));
  row.append(element("div", { className: "body" }, findings.map(findingCallout), shown, folded));
  // With nothing else to show, the result or the last payload is what the reader came for.
  const wanted = folded.at(Object.keys(payloads).indexOf("Result"));
  if (wanted && !shown.length) folds.get(wanted).open();
}

/** What the findings of a filled row are about. */
function causesIn(row) {
  const causes = [...row.querySelectorAll("mark.cause")].map((mark) => mark.textContent.trim());
  return [...new Set(causes)].filter(Boolean).map(phrasePattern);
}

function fillAnswer(answer) {
  const { text, cards } = evidence(answer, recordOf(answer));
  answer.querySelector(".text").replaceWith(text);
  answer.querySelector(".sources")?.append(element("div", { className: "cards" }, cards));
}
