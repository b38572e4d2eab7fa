// A floating companion closes without asking, so the tab that opened it keeps a half-typed finding.
(() => {
  const form = document.getElementById("report");
  if (!form || !frameElement) return;
  const store = top.opener.sessionStorage;
  const key = `finding:${form.dataset.owner}`;
  const earlier = document.getElementById("typed-earlier");
  const stateOf = (field) => (field.type === "checkbox" ? "checked" : "value");
  // A draft's fields have its id in theirs, so their edits never land on another draft.
  const fields = () => [...form.querySelectorAll("#title, #severity, #kind, textarea, [type=checkbox]")];

  function seenOn() {
    const data = new FormData(form);
    return data.getAll("seen_on").at(-1) ?? data.get("revision");
  }

  function tieTo(revision) {
    earlier.hidden = earlier.firstElementChild.disabled = !revision;
    earlier.firstElementChild.value = revision;
  }

  const isEmpty = () => !fields().some((field) => field.matches("#title, textarea") && field.value.trim());

  function keep() {
    if (isEmpty()) tieTo("");
    const values = Object.fromEntries(fields().map((field) => [field.id, field[stateOf(field)]]));
    store.setItem(key, JSON.stringify({ revision: seenOn(), values }));
  }

  const kept = JSON.parse(store.getItem(key));
  if (kept) {
    for (const field of fields().filter(({ id }) => id in kept.values)) {
      field[stateOf(field)] = kept.values[field.id];
      if (field.matches("details textarea") && field.value) field.closest("details").open = true;
    }
    if (!isEmpty() && kept.revision !== document.getElementById("current-revision").value) tieTo(kept.revision);
  }
  form.addEventListener("input", keep);
  form.addEventListener("reset", () => {
    store.removeItem(key);
    tieTo("");
  });
  // What was typed into a discarded draft goes with it.
  document.getElementById("discard-draft").addEventListener("htmx:afterRequest", () => store.getItem(key) && keep());
})();
