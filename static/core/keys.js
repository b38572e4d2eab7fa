// Keyboard shortcuts. Each one presses or focuses something that is on the page anyway.
(() => {
  const one = (selector) => document.querySelector(selector);
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const press = (selector) => shown(selector)[0]?.click();
  const help = one("#keys");
  const switchedOn = one("#keys-on");

  function reach(element) {
    element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: "center" });
  }

  function step(items, by) {
    const at = items.findIndex((item) => item.contains(document.activeElement));
    return items[at < 0 ? 0 : Math.max(0, Math.min(items.length - 1, at + by))];
  }

  // The queue

  const ROW_LINK = "a[id^=pull-]";
  const rows = () => shown(`#rows li:has(${ROW_LINK})`);
  const queueKeys = {
    j: () => reach(step(rows(), 1)?.querySelector(ROW_LINK)),
    k: () => reach(step(rows(), -1)?.querySelector(ROW_LINK)),
    o: () => step(rows(), 0)?.querySelector(ROW_LINK).click(),
    c: () => step(rows(), 0)?.querySelector(".start-check")?.click(),
    "/": () => reach(one("#filters [type=search]")),
  };

  // A pull

  const questions = () => shown("fieldset.question:enabled");
  const unanswered = () => questions().find((question) => !question.querySelector(":checked"));
  const current = () => document.activeElement.closest("fieldset.question") ?? unanswered();
  const enter = (question) => reach(question?.querySelector(":checked") ?? question?.querySelector("[type=radio]"));

  function answer(value, then) {
    const question = current();
    if (!question) return;
    question.querySelector(`input[value=${value}]`).click();
    then(question);
  }

  function tryIt() {
    const [button] = [...shown("form.environment button.primary"), ...shown("#account")];
    if (button?.id === "account") reach(button);
    else (button ?? shown("form.environment button:enabled")[0])?.click();
  }

  function signOff() {
    const button = one("#sign-off");
    // Without a visit, the key only leads to the warning; Enter then confirms.
    if (button?.name === "without_visit") reach(button);
    else button?.click();
  }

  const pullKeys = {
    c: () => press("#start-check"),
    o: tryIt,
    j: () => enter(step(questions(), 1)),
    k: () => enter(step(questions(), -1)),
    y: () => answer("ok", () => (unanswered() ? enter(unanswered()) : reach(one("#sign-off")))),
    x: () => answer("problem", () => reach(one("#title"))),
    a: () => answer("na", (question) => reach(question.querySelector(".if-na input"))),
    f: () => reach(one("#title")),
    m: () => (one(".unseen") ? reach(one("button[id^=fix-]")) : press("button[id^=fix-]")),
    t: () => press("#take"),
    s: signOff,
    r: () => press("#request-changes"),
    n: () => press("#next-pull"),
  };

  const keys = {
    "?": () => help.showModal(),
    // The companion stays on its check.
    ...(one(".companion") ? {} : { q: () => location.assign("/"), p: () => location.assign("/reports/") }),
    ...(one("#rows") && one("#queue") ? queueKeys : {}),
    ...(one("#pull") ? pullKeys : {}),
  };

  function whileTyping(event) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  }

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || one("dialog[open]")) return;
    if (event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return whileTyping(event);
    if (!switchedOn.checked || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    // Holding a key down must not answer every question.
    if (!event.repeat || "jk".includes(event.key)) keys[event.key]();
  });

  document.addEventListener("focusin", ({ target }) => {
    for (const row of document.querySelectorAll("#rows li")) row.classList.toggle("selected", row.contains(target));
  });
  one("#show-keys")?.addEventListener("click", () => help.showModal());

  // Speech input and some screen readers send single letters, so they can be turned off.
  try {
    switchedOn.checked = localStorage.getItem("keys") !== "off";
    switchedOn.addEventListener("change", () => localStorage.setItem("keys", switchedOn.checked ? "on" : "off"));
  } catch {
    // Storage is blocked; the choice then lasts for this page.
  }
})();
