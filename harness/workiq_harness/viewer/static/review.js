// Lists every value of a field, where the review's table has room for only the first few.

const VALUES_AT_ONCE = 500;

function distinctValues(field) {
  const values = new Set();
  for (const row of document.querySelectorAll("#calls .row")) {
    const { Result, "The rest of the recording": rest } = recordOf(row).payloads;
    for (const [name, text] of fieldsIn([Result, rest?.error, rest?.notifications])) {
      if (name === field) values.add(text);
    }
  }
  return [...values];
}

function offerAllValues(button) {
  const list = button.previousElementSibling;
  let unlisted = null;
  button.addEventListener("click", () => {
    if (!unlisted) list.replaceChildren();
    unlisted ??= distinctValues(button.dataset.field);
    list.append(...unlisted.splice(0, VALUES_AT_ONCE).map((text) => element("li", {}, text)));
    button.textContent = `Show more (${unlisted.length.toLocaleString("en")} left)`;
    button.hidden = !unlisted.length;
    list.tabIndex = 0;
    if (button.hidden) list.focus();
  });
}
