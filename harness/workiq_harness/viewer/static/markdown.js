// The Markdown that Work IQ and models write, as DOM nodes. HTML in it stays text.
// It is rendered here, on demand, so that a page of 10,000 calls is quick to write. Answers quote
// people's mail, so where CommonMark would drop characters of a path or a pattern, they stay.

const MAX_DEPTH = 12;
const MAX_MARKDOWN = 200_000;

const FENCE = /^ {0,3}(```|~~~)/;
const HEADING = /^ {0,3}#{1,6} +(.*)/;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}) *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(?:[-*+]|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ |:-]+$/;

// No alternative can scan far and then fail, so hostile text takes linear time.
const INLINE = new RegExp(
  [
    /(?<path>(?<![\w\\])[A-Za-z]:\\[^\s[\]`*]*|\\\\[\w.$-]{1,255}\\[^\s[\]`*]*|\\[A-Za-z\d][^\s[\]`*]*)/,
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /`(?<code>[^`]+)`/,
    /(?<image>!)?\[(?<words>[^[\]]*)\]\((?<target>(?:[^\s()]|\([^\s()]*\))+)\)/,
    /\[\^?(?<marker>[\w.-]{1,40})\]/,
    /(?<![\w/])\*\*(?<strong>(?![\s/]|\.\w).{1,500}?(?<![\s/]))\*\*(?!\*)/,
    /(?<![\w*/\\.])(?<mark>[*_])(?<emphasis>[^\s*_./\\,][^*_]{0,500}(?<![\s/\\]))\k<mark>(?![\w*]|\.\w)/,
    /(?<bare>https?:\/\/[^\s<>"]{0,4000}[\w/=#-])/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** `cite(words, ...keys)` gives the link to the first source that a key names, or null. */
function markdown(text, cite) {
  const nodes =
    text.length > MAX_MARKDOWN ? element("p", {}, text) : blocks(text.split(/\r?\n/), cite, 0);
  return element("div", { className: "markdown" }, nodes);
}

function blocks(lines, cite, depth) {
  if (depth > MAX_DEPTH) return [element("p", {}, lines.join("\n"))];
  const nodes = [];
  let at = 0;
  const takeWhile = (belongs) => {
    const from = at;
    while (at < lines.length && belongs(lines[at])) at += 1;
    return lines.slice(from, at);
  };
  const startsTable = () => lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "");
  const startsBlock = (line) =>
    [FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line)) || startsTable();

  function item(isFirst) {
    const first = lines[at++];
    const [{ length: indent }, value] = ITEM.exec(first);
    const rest = takeWhile((line) => !line.trim() || line.startsWith("  "));
    const dedent = (line) => line.slice(Math.min(indent, line.length - line.trimStart().length));
    const content = blocks([first.slice(indent), ...rest.map(dedent)], cite, depth + 1);
    // A later number stays as it was written, unless it is the lazy `1.` of every item.
    return element("li", !isFirst && value > 1 ? { value } : {}, content);
  }

  function list(start) {
    const items = [];
    const continues = (next) => next && (next[1] === undefined) === (start === undefined);
    while (continues(ITEM.exec(lines[at] ?? ""))) items.push(item(!items.length));
    return start === undefined ? element("ul", {}, items) : element("ol", { start }, items);
  }

  function block(line) {
    if (FENCE.test(line)) {
      const fence = FENCE.exec(lines[at++])[1];
      const code = takeWhile((inner) => !inner.trimStart().startsWith(fence));
      at += 1;
      return element("pre", {}, code.join("\n"));
    }
    if (HEADING.test(line)) return element("h4", {}, inline(HEADING.exec(lines[at++])[1], cite));
    if (RULE.test(line)) {
      at += 1;
      return element("hr", {});
    }
    if (QUOTE.test(line)) {
      const quoted = takeWhile((inner) => QUOTE.test(inner)).map((inner) => inner.replace(QUOTE, ""));
      return element("blockquote", {}, blocks(quoted, cite, depth + 1));
    }
    if (ITEM.test(line)) return list(ITEM.exec(line)[1]);
    if (startsTable()) return table(takeWhile((inner) => inner.includes("|")), cite);
    const paragraph = takeWhile((inner) => inner.trim() && !startsBlock(inner));
    return element("p", { dir: "auto" }, inline(paragraph.join("\n"), cite));
  }

  while (at < lines.length) {
    if (lines[at].trim()) nodes.push(block(lines[at]));
    else at += 1;
  }
  return nodes;
}

function table([heading, , ...rows], cite) {
  const row = (tag, line) => {
    const cells = line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
    return element("tr", {}, cells.map((cell) => element(tag, {}, inline(cell.trim(), cite))));
  };
  return element("table", {}, row("th", heading), rows.map((line) => row("td", line)));
}

function inline(text, cite) {
  const nodes = [];
  let end = 0;
  for (const found of text.matchAll(INLINE)) {
    nodes.push(text.slice(end, found.index), span(found.groups, cite) ?? found[0]);
    end = found.index + found[0].length;
  }
  return [nodes, text.slice(end)];
}

/** Null leaves the text as it was written. */
function span({ path, escaped, code, image, words, target, marker, strong, emphasis, bare }, cite) {
  if (path) return path;
  if (escaped) return escaped;
  if (code) return element("code", {}, code);
  if (marker) return cite(marker, marker);
  if (strong) return element("strong", {}, inline(strong, cite));
  if (emphasis) return element("em", {}, inline(emphasis, cite));
  const url = webAddress(target ?? bare);
  if (!url) return null;
  if (bare) return webLink(url, bare);
  if (image) return webLink(url, imageNote(words));
  const citation = /^\d+$/.test(words) && cite(words, url.hash.slice(1), target);
  return citation || webLink(url, words || target);
}
