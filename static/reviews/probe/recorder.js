// Notes what a reviewer does in a preview. The notes stay in the tab until they press "Report this".
// probe.js loads this during a visit only. The limits are those of reviews/domain/recordings.py.
import { byOwnText, landmarkOf, locate } from "./locators.js";
import { findPasswords, isSecret, watchPasswords } from "./passwords.js";
import { offerReport } from "./pointing.js";
import { lineage, roleOf, tidy } from "./roles.js";

const STORE = "reviewhub-steps";
const MAX_STEPS = 50;
const MAX_PROBLEMS = 10;
const LONGEST_TEXT = 300;
const MAX_BYTES = 60000;
const CONTROLS = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|treeitem|combobox)$/;
const FIELDS = "textarea, select, input:not([type=submit], [type=button], [type=reset], [type=image])";

const cut = (text) => [...text].slice(0, LONGEST_TEXT).join("").replace(/\p{Surrogate}/gu, "");
// A short value such as "10" or "in" is masked as a word only, or it would garble the words around it.
function patternOf(value) {
  const text = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(/^\w{1,3}$/.test(value) ? `(?<![a-z\\d])${text}(?![a-z\\d])` : text, "gi");
}
const targetOf = (event) => event.composedPath()[0];

// `probe` has: isNew, errors (those seen so far), here(), quietly(task), post(path, fields) and key.
export function record(probe) {
  const { quietly } = probe;
  const ending = new AbortController();
  const load = quietly(() => JSON.parse(sessionStorage[STORE]));
  const save = quietly(() => ending.signal.aborted || (sessionStorage[STORE] = JSON.stringify(notes)));
  let notes = (!probe.isNew && load()) || { steps: [], errors: [], requests: [], passwords: [] };
  // Of this page load: the field that each step was typed in.
  const typedIn = new WeakMap();
  // Since the last report: what fields held on the way to their present values.
  const passing = new Set();
  let pressed;
  let lastStepAt = -Infinity;
  let isEntering = false;

  function add(step) {
    notes.steps.push({ ...step, page: notes.page });
    // One place is kept for the page that they start from.
    if (notes.steps.length >= MAX_STEPS) notes.isCut = Boolean(notes.steps.shift());
    lastStepAt = performance.now();
    save();
  }

  function notePage(action = "arrive") {
    const page = cut(probe.here());
    if (page === notes.page && action !== "reload") return;
    notes.page = page;
    add({ action: notes.steps.length ? action : "open", value: page });
  }

  function noteProblem(list, text) {
    notes[list] = [...new Set([...notes[list], cut(text)])].slice(-MAX_PROBLEMS);
    save();
  }

  function noteRequest({ name, responseStatus: status, initiatorType }) {
    const url = new URL(name);
    if (url.href.startsWith(new URL(".", import.meta.url).href) || url.pathname === "/favicon.ico") return;
    const isLocal = url.origin === location.origin;
    // Another origin may hide its status, which then reads 0 too.
    const isUnanswered = status === 0 && isLocal && /fetch|xmlhttprequest/.test(initiatorType);
    const address = (isLocal ? "" : url.origin) + url.pathname.split(";")[0];
    if (status >= 400 || isUnanswered) noteProblem("requests", `${status || "No answer"} ${address}`);
  }

  function controlOf(element) {
    const isControl = (each) => CONTROLS.test(roleOf(each)) || each.matches("summary, label, [onclick]");
    return lineage(element).find((each) => each.matches(FIELDS) || isControl(each)) ?? element.closest("svg") ?? element;
  }

  function clickOn(element) {
    const control = controlOf(element);
    // Fields speak for themselves when they change.
    if (control.matches(`${FIELDS}, select *, html, body`) || control.control || control.isContentEditable) return;
    return { action: "click", locator: locate(control) };
  }

  function changeOf(field) {
    if (/^(checkbox|radio)$/.test(field.type)) return { action: field.checked ? "check" : "uncheck" };
    if (field.type === "file") return { action: "upload" };
    if (isSecret(field)) return { action: "fill_secret", value: "" };
    if (field.localName === "select") return { action: "select", value: cut([...field.selectedOptions].map((each) => each.label).join("\n")) };
    return { action: "fill", value: cut(field.isContentEditable ? field.innerText : field.value) };
  }

  function noteInput(field) {
    const last = notes.steps.at(-1);
    const change = changeOf(field);
    if (change.action === "fill") passing.add(change.value);
    if (typedIn.get(last) === field && last.action === change.action) Object.assign(last, change);
    else add({ ...change, locator: locate(field) });
    typedIn.set(notes.steps.at(-1), field);
    save();
  }

  function forget(field, marks) {
    notes.passwords = marks;
    for (const step of notes.steps) {
      if (typedIn.get(step) === field && step.action === "fill") Object.assign(step, { action: "fill_secret", value: "" });
    }
    save();
  }

  function pointedAt(element) {
    const control = controlOf(element);
    const target = CONTROLS.test(roleOf(control)) ? control : element;
    const isField = target.matches(FIELDS);
    const isSilent = isSecret(target) || !("innerText" in target) || target.matches("img") || (isField && changeOf(target).action !== "fill");
    const holds = isSilent ? "nothing" : target.matches("input, textarea") ? "value" : "text";
    const text = isSilent ? "" : cut(tidy(holds === "value" ? target.value : target.innerText));
    const text_locator = holds === "text" ? byOwnText(target) : undefined;
    return { locator: locate(target, { byContent: false }), text, holds, text_locator, landmark: landmarkOf(target) };
  }

  // The earliest steps are left out until it is small enough to send.
  function fieldsOf(kept, element) {
    const steps = kept.map(({ page, ...step }) => step);
    if (steps[0].action !== "open") steps.unshift({ action: "open", value: kept[0].page });
    const recording = JSON.stringify({
      steps,
      element,
      is_cut: notes.isCut || kept.length < notes.steps.length,
      page: notes.page,
      window: { width: innerWidth, height: innerHeight },
      errors: notes.errors,
      failed_requests: notes.requests,
    });
    const fields = new URLSearchParams({ key: probe.key, recording });
    return `${fields}`.length > MAX_BYTES && kept.length > 1 ? fieldsOf(kept.slice(1), element) : fields;
  }

  async function report(element) {
    try {
      notePage();
      const reply = await probe.post("draft", fieldsOf(notes.steps, element && pointedAt(element)));
      return reply.ok ? "Drafted. Finish it in ReviewHub, where only you can see it." : await reply.text();
    } catch {
      return "ReviewHub did not get the draft. Try again.";
    }
  }

  const button = offerReport(report, ending.signal);
  const listen = (type, task) => addEventListener(type, quietly(task), { capture: true, passive: true, signal: ending.signal });
  const onInput = (type, task) =>
    listen(type, (event) => {
      if (button.isOurs(event)) return;
      notePage();
      // Libraries that draw their own lists set the real one by script.
      if (event.isTrusted || (type === "input" && targetOf(event).localName === "select")) task(event, targetOf(event));
    });

  // Named as the press begins, since a page may change before it ends.
  onInput("pointerdown", (event, target) => (findPasswords(), (pressed = clickOn(target))));
  onInput("focusin", findPasswords);
  onInput("click", (event, target) => {
    const step = event.detail ? pressed : !isEntering && clickOn(target);
    pressed = null;
    if (step) add(step);
  });
  onInput("input", (event, target) => noteInput(target));
  onInput("keydown", ({ key, isComposing }, target) => {
    if (isComposing) return;
    if (key === "Escape") add({ action: "press", value: key });
    if (key !== "Enter" || target.localName !== "input" || !target.matches(FIELDS)) return;
    add({ action: "press", value: key, locator: locate(target) });
    // Enter also clicks the form's button, which is no step of its own.
    isEntering = true;
  });
  for (const type of ["keyup", "focusout"]) listen(type, () => (isEntering = false));
  // With no step just before it, this is the browser's Back or Forward.
  listen("popstate", () => notePage(performance.now() - lastStepAt > 500 ? "open" : "arrive"));
  listen("pageshow", ({ persisted }) => persisted && ((notes = load() ?? notes), notePage("open")));
  const watching = setInterval(quietly(() => notePage()), 250);

  const { type } = performance.getEntriesByType("navigation")[0] ?? {};
  const wasLed = type === "navigate" && /click|press|select|check/.test(notes.steps.at(-1)?.action);
  notePage(type === "reload" ? "reload" : wasLed ? "arrive" : "open");
  watchPasswords(notes.passwords, forget);
  for (const error of probe.errors) noteProblem("errors", error);
  const requests = new PerformanceObserver((list) => list.getEntries().forEach(quietly(noteRequest)));
  for (const each of ["navigation", "resource"]) requests.observe({ type: each, buffered: true });

  return {
    noteError: (text) => noteProblem("errors", text),
    // For what is sent without being asked for: a page may repeat what was typed in an error or a path.
    mask(news) {
      const typed = [...passing, ...notes.steps.filter(({ action }) => action === "fill").map(({ value }) => value)]
        .map((value) => value.trim())
        .filter((value) => /[\p{L}\p{N}]|.{4}/u.test(value))
        .flatMap((value) => [value, encodeURIComponent(value)])
        .sort((one, other) => other.length - one.length);
      passing.clear();
      const hide = (text, value) => text.replace(patternOf(value), "…");
      return news.map(([name, text]) => [name, name === "commit" ? text : typed.reduce(hide, text)]);
    },
    end() {
      ending.abort();
      clearInterval(watching);
      requests.disconnect();
      delete sessionStorage[STORE];
    },
  };
}
