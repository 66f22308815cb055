// A source as a card: a hit, a reference of `ask`, or a Graph item.

const HIT_LABEL = /^ *[-*] \*\*(.+?:(?=\*\*)|.+(?=\*\*))\*\*/gm;

/** What the card states itself counts before what its item says. */
function sourceCard(stated, id, number) {
  const card = { ...(stated.item && readItem(stated.item)), ...stated };
  const url = webAddress(card.url);
  const title = card.title || url?.host || card.url || "Untitled";
  const text = card.passage ? asWritten(card.passage) : card.body;
  return element(
    "article",
    { className: "card", id, tabIndex: -1 },
    element(
      "header",
      {},
      number && element("span", { className: "citation" }, number),
      element("span", { className: "title", dir: "auto" }, url ? webLink(url, title) : title),
      card.label && labelTag(card.label),
    ),
    card.facts?.length > 0 && factList(card.facts),
    text && passage(text),
    element(
      "footer",
      {},
      card.kind && element("span", {}, card.kind),
      card.url && element("span", {}, url ? url.host : card.url),
      card.origin && originLink(card.origin),
    ),
    card.hit && fold("Whole hit", card.hit, (hit) => passage(withBoldLabels(asWritten(hit)))),
  );
}

/** A hit escapes an item's own `[^1]`, so that a model does not take it for a citation. */
function asWritten(text) {
  return text.replaceAll("[\\^", "[^");
}

/** Somebody's own words, in which no character is markup. */
function passage(children) {
  return element("div", { className: "passage", dir: "auto" }, children);
}

function originLink([row, name]) {
  return element("a", { href: `#${row}` }, name);
}

function factList(facts) {
  const pair = ([name, text]) => [element("dt", {}, name), element("dd", { dir: "auto" }, text)];
  return element("dl", { className: "facts" }, facts.map(pair));
}

/** The service writes a hit's title and field names in bold, and the values as they are. */
function withBoldLabels(hit) {
  return hit.split(HIT_LABEL).map((part, index) => (index % 2 ? element("strong", {}, part) : part));
}

function labelTag({ displayName, id, tooltip, color, isEncrypted }) {
  const name = (displayName || id || "labelled") + (isEncrypted ? ", encrypted" : "");
  const tag = element("span", { className: "tag label", title: tooltip ?? "" }, name);
  if (/^#[\da-f]{6}$/i.test(color)) tag.style.setProperty("--label", color);
  return tag;
}
