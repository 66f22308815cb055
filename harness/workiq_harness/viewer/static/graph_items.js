// Reads a Graph item as a card. `$select` can leave out any field, so each is read where it is
// present, whatever the kind of item, and a field of an unexpected type is passed over.

const textOf = (value) => (["string", "number"].includes(typeof value) ? String(value) : "");
const firstText = (...values) => values.map(textOf).find(Boolean) ?? "";
const each = (read) => (values) => [values].flat().map(read).filter(Boolean).join(", ");

function person(value) {
  const who = value?.emailAddress ?? value?.user ?? value?.application ?? value;
  const name = firstText(who?.name, who?.displayName, who);
  const address = firstText(who?.address, who?.email);
  return name && address && name !== address ? `${name} <${address}>` : name || address;
}

/** In the zone that it was written in: a reader elsewhere must see the same time. */
function moment(value) {
  const written = firstText(value?.dateTime, value);
  const [, day, time, offset] = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*(.*)/.exec(written) ?? [];
  const zone = offset === "Z" ? "UTC" : offset || textOf(value?.timeZone);
  return day ? `${day} ${time} ${zone}`.trim() : written;
}

const place = (value) => firstText(value?.displayName, value);
const fileName = (value) => firstText(value?.name, value?.contentType);
const bytes = (count) => (Number.isInteger(count) ? `${count.toLocaleString("en")} bytes` : "");
const unless = (usual) => (value) => (value === usual ? "" : textOf(value));

/** A fact's name, how to read it, and the fields that can state it. The first that does counts. */
const FACTS = [
  ["From", person, "from", "sender"],
  ["To", each(person), "toRecipients"],
  ["Cc", each(person), "ccRecipients"],
  ["Bcc", each(person), "bccRecipients"],
  ["Start", moment, "start", "startDateTime"],
  ["End", moment, "end", "endDateTime"],
  ["Due", moment, "dueDateTime"],
  ["Where", place, "location", "officeLocation"],
  ["Organizer", person, "organizer"],
  ["Attendees", each(person), "attendees"],
  ["Members", each(person), "members"],
  ["Job title", textOf, "jobTitle"],
  ["Department", textOf, "department"],
  ["Address", each(person), "mail", "emailAddresses", "userPrincipalName"],
  ["Type", (value) => firstText(value?.mimeType, value), "file", "contentType"],
  ["Size", bytes, "size", "sizeBytes"],
  ["Folder", (parent) => textOf(parent?.path).split("root:")[1], "parentReference"],
  ["Changed by", person, "lastModifiedBy"],
  ["Importance", unless("normal"), "importance"],
  ["Status", textOf, "status"],
  ["Percent done", textOf, "percentComplete"],
  ["Attachments", each(fileName), "attachments"],
];

/** Each kind, with the fields that tell it when the item does not state its type. */
const KINDS = [
  { name: "Event", type: /^event$/, fields: ["start", "organizer", "attendees"], dates: [] },
  {
    name: "Message",
    type: /^chatMessage$/,
    fields: ["messageType", "chatId", "channelIdentity"],
    dates: ["createdDateTime"],
  },
  { name: "Mail", type: /^(event)?message/i, fields: ["receivedDateTime", "toRecipients", "isRead"] },
  { name: "Folder", type: /^mailFolder$/, fields: ["folder"] },
  { name: "File", type: /^(driveItem|fileAttachment)$/, fields: ["file", "base64Content"] },
];
const DATES = ["receivedDateTime", "sentDateTime", "lastModifiedDateTime", "createdDateTime"];
const STATES = { isDraft: "draft", isCancelled: "cancelled", isAllDay: "all day" };

function kindOf(item) {
  const type = textOf(item["@odata.type"]).split(".").at(-1);
  return (
    KINDS.find(({ fields }) => fields.some((field) => item[field])) ??
    KINDS.find((kind) => kind.type.test(type)) ?? { name: type }
  );
}

/** `{ title, url, kind, facts, body }`, where `body` holds nodes and strings. */
function readItem(found) {
  const item = found.hitId ? { searchSummary: found.summary, ...found.resource } : found;
  const { name: kind, dates = DATES } = kindOf(item);
  const stated = ([name, read, ...fields]) => [name, fields.map((key) => read(item[key])).find(Boolean)];
  const facts = [...FACTS, ["Date", moment, ...dates]].map(stated).filter(([, text]) => text);
  const states = Object.keys(STATES).filter((field) => item[field] === true);
  const named = firstText(item.subject, item.name, item.displayName, item.title, item.topic, item.blobName);
  const body = bodyOf(item);
  return {
    title: named || person(item.from).split(" <")[0] || kind,
    url: firstText(item.webLink, item.webUrl),
    kind: [kind, ...states.map((field) => STATES[field]), item["@removed"] && "removed"]
      .filter(Boolean)
      .join(", "),
    facts: facts.length || body ? facts : fieldsIn(item).filter(([, text]) => text !== named).slice(0, 8),
    body,
  };
}

function bodyOf(item) {
  const content = textOf(item.body?.content);
  if (content) return /^html$/i.test(textOf(item.body.contentType)) ? htmlAsNodes(content) : content;
  if (textOf(item.searchSummary)) return htmlAsNodes(textOf(item.searchSummary));
  return firstText(item.bodyPreview, item.description) || fileText(item);
}

/** What a text file says. Other files have no text to show. */
function fileText({ contentType, base64Content, contentBytes }) {
  const type = textOf(contentType);
  if (!/^text\/|[/+](json|xml)\b/.test(type)) return "";
  try {
    const data = Uint8Array.from(atob(firstText(base64Content, contentBytes)), (c) => c.charCodeAt(0));
    const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[data.slice(0, 2)] ?? "utf-8";
    const text = new TextDecoder(encoding).decode(data);
    return type.startsWith("text/html") ? htmlAsNodes(text) : text;
  } catch {
    return ""; // it is not base64
  }
}
