// Reads the values in JSON, for searching and listing them. Keys only say where a value stands.

/** Like JSON.parse, but a 64-bit id is not rounded. */
function parseExactly(text) {
  const exactly = (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context
      ? JSON.rawJSON(context.source)
      : value;
  return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? exactly : undefined); // a reviver is slow
}

/** The object or list that a string spells, or else the value itself. */
function spelledValue(value) {
  if (typeof value !== "string" || !/^\s*[{[]/.test(value)) return value;
  try {
    return parseExactly(value);
  } catch {
    return value;
  }
}

function valueAt(root, path) {
  return path.reduce((value, step) => spelledValue(value?.[step]), root);
}

/** Each text and number as `[field, text]`, with JSON in strings read as what it spells. */
function fieldsIn(root) {
  const found = [];
  const unread = [["", root]]; // a stack, since JSON in strings can nest without limit
  while (unread.length) {
    const [field, written] = unread.pop();
    const value = spelledValue(written);
    if (value === null || value === undefined || typeof value === "boolean") continue;
    if (typeof value !== "object") found.push([field, String(value)]);
    else if (JSON.isRawJSON?.(value)) found.push([field, value.rawJSON]);
    else {
      const isList = Array.isArray(value);
      for (const key of Object.keys(value).reverse()) unread.push([isList ? field : key, value[key]]);
    }
  }
  return found;
}

const BETWEEN_VALUES = "\0"; // which no phrase can span

/** All values as one text. An HTML body is there twice: as it reads, and as it is written. */
function textOfValues(root) {
  const spellings = ([field, text]) =>
    field === "content" && /[<&]/.test(text) ? htmlAsText(text) + BETWEEN_VALUES + text : text;
  return fieldsIn(root).map(spellings).join(BETWEEN_VALUES);
}
