// Parts that are built only when they are opened, such as a payload's JSON.

const MAX_COLOURED = 200_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?)/;

/** For each fold: the value that it hides, and `open()`, which builds and shows it at once. */
const folds = new WeakMap();

function fold(heading, value, build) {
  const details = element("details", { className: "fold" }, element("summary", {}, heading));
  const open = () => {
    if (details.children.length === 1) details.append(build(value));
    details.open = true;
  };
  folds.set(details, { value, open });
  return details;
}

function jsonBlock(value) {
  const text = JSON.stringify(value, null, 2);
  if (text.length > MAX_COLOURED) return codeBlock(text);
  const token = (part) => element("span", { className: part.endsWith(":") ? "key" : "string" }, part);
  return codeBlock(text.split(JSON_TOKEN).map((part, index) => (index % 2 ? token(part) : part)));
}

function codeBlock(children) {
  return element("pre", { tabIndex: 0 }, children);
}
