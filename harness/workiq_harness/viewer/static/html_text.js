// The words and links of an HTML body. The browser's parser never sees it, so nothing in it can
// run, load or hide: text that the sender styled as invisible is shown like any other.

// Python's table of them, from a name to its code point.
const ENTITIES = new Map(Object.entries(JSON.parse(document.getElementById("records").dataset.entities)));

// Each alternative runs to the end of the text if it must, so hostile HTML takes linear time.
const MARKUP = new RegExp(
  [
    /<!--.*?(?:-->|$)/,
    /<(?<unseen>style|script|title)(?=[\s>]).*?(?:<\/\k<unseen>\s*>|$)/,
    /<(?<closes>\/)?(?<tag>[a-z][^\s/>]*)(?<attributes>(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>=]+|=)*)(?:>|$)/,
    /<[!?][^>]*(?:>|$)/,
    /(?<text>[^<]+|<)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gis",
);
const LINE = /^(?:div|li|tr|dt|dd)$/;
const PARAGRAPH = /^(?:p|h[1-6]|blockquote|hr|ol|ul|pre|table)$/;

class HtmlReader {
  /** `{ text, url }`, where `url` is that of the link around the text. */
  pieces = [];
  #lineEnds = 0;
  #lead = ""; // a space, bullet or cell border, written only if more text follows
  #url = null;
  #isPreformatted = false;
  #lists = []; // for each open list its last number, or null for bullets

  constructor(html) {
    for (const { groups } of html.matchAll(MARKUP)) {
      if (groups.text) this.#write(withoutEntities(groups.text));
      else if (groups.tag) this.#tag(groups.tag.toLowerCase(), !groups.closes, groups.attributes);
    }
  }

  #tag(name, opens, attributes) {
    const lineEnds = PARAGRAPH.test(name) ? 2 : Number(LINE.test(name));
    this.#lineEnds = Math.max(this.#lineEnds, lineEnds);
    if (name === "a") this.#url = opens ? webAddress(attribute(attributes, "href")) : null;
    else if (name === "pre") this.#isPreformatted = opens;
    else if (name === "ul" || name === "ol") this.#list(name, opens, attributes);
    else if (!opens) return;
    else if (name === "br") this.#lineEnds += 1;
    else if (name === "li") this.#lead = this.#bullet();
    else if ((name === "td" || name === "th") && !this.#lineEnds) this.#lead = " | ";
    else if (name === "emoji") this.#write(attribute(attributes, "alt"));
    else if (name === "img") this.#write(imageNote(attribute(attributes, "alt")));
  }

  #list(name, opens, attributes) {
    const start = parseInt(attribute(attributes, "start")) || 1;
    if (opens) this.#lists.push(name === "ol" ? start - 1 : null);
    else this.#lists.pop();
  }

  #bullet() {
    const last = this.#lists.length - 1;
    return Number.isInteger(this.#lists[last]) ? `${++this.#lists[last]}. ` : "• ";
  }

  #write(text) {
    const words = this.#isPreformatted ? text : text.replace(/\s+/g, " ").trim();
    const isSpace = (character) => !this.#isPreformatted && /\s/.test(character ?? "");
    if (isSpace(text[0])) this.#lead ||= " ";
    if (!words) return;
    const lineEnds = this.pieces.length ? "\n".repeat(Math.min(this.#lineEnds, 2)) : "";
    const lead = lineEnds || !this.pieces.length ? this.#lead.replace(/^[ |]+/, "") : this.#lead;
    this.pieces.push({ text: lineEnds + lead }, { text: words, url: this.#url });
    this.#lineEnds = 0;
    this.#lead = isSpace(text.at(-1)) ? " " : "";
  }
}

function attribute(attributes, name) {
  const value = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)|'([^']*)|(\\S*))`, "i").exec(attributes);
  return withoutEntities(value?.slice(1).join("") ?? "");
}

/** One that is not known stays as it was written. */
function withoutEntities(text) {
  return text.replace(/&(?:#(\d{1,7})|#x([\da-f]{1,6})|(\w{2,8}));/gi, (written, decimal, hex, name) => {
    const code = name ? ENTITIES.get(name) : parseInt(decimal ?? hex, decimal ? 10 : 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : written;
  });
}

function htmlAsNodes(html) {
  return new HtmlReader(html).pieces.map(({ text, url }) => (url ? webLink(url, text) : text));
}

function htmlAsText(html) {
  return new HtmlReader(html).pieces.map(({ text }) => text).join("");
}
