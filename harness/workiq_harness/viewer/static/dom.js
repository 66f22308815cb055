// Every node is made here. Strings become text nodes, so no input is ever parsed as HTML.

// Characters that hide or reorder the text around them.
const DECEPTIVE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function spelledOut(text) {
  return text.replace(DECEPTIVE, (found) => "\\u" + found.charCodeAt(0).toString(16).padStart(4, "0"));
}

/** `children` holds nodes, strings and lists of them. Empty ones are left out. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? spelledOut(child) : child);
  }
  return node;
}

/** The address, if it is one that a link may have. */
function webAddress(text) {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

/** Stands for an image, which is never loaded. */
function imageNote(description) {
  return description ? `[image: ${description}]` : "[image]";
}

/** Its tooltip is the destination, since a link's words can lie about it. */
function webLink(url, children) {
  const properties = { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" };
  return element("a", properties, children);
}
