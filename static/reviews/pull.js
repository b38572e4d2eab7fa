// The pull's page and its companion: saving answers, timing the check, and refreshing without disturbing it.
(() => {
  const POLL_MS = 4000;
  const TYPING_PAUSE_MS = 500;
  const byId = (id) => document.getElementById(id);
  const root = byId("pull");
  const poller = byId("poller");
  const refresh = () => saveAnswers().then(() => htmx.trigger(poller, "refresh"));

  // Posts go one at a time and in order, so none is dropped and none lands after a sign-off.
  let sending = Promise.resolve();

  function post(url, body) {
    const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
    return fetch(url, { method: "POST", body, headers, keepalive: true }).then(
      async (reply) => ({ status: reply.status, type: reply.headers.get("Content-Type"), text: await reply.text() }),
    ).catch(() => ({ status: 0 }));
  }
  const inTurn = (task) => (sending = sending.then(task));

  // Time

  // The page, its companion and the queue tell each other when they have the focus. Time is "away"
  // only while none has it, and is reported by the one window of this pull that had it last.
  const presence = new BroadcastChannel("reviewhub:presence");
  const self = { id: Math.random(), pull: root.dataset.pull };
  const isHere = () => document.hasFocus() && !document.hidden;
  let focused = null;
  // The windows of this pull that have had the focus, latest last.
  let recent = [];
  let spent = null;
  let began = performance.now();
  let since = began;
  // From a press of Before to the end of the absence that follows it.
  let isInBefore = false;

  function takeTime() {
    const now = performance.now();
    const time = { [spent]: (now - since) / 1000, earlier: (since - began) / 1000, before: isInBefore };
    since = now;
    return spent && byId("check") && new URLSearchParams({ revision: byId("current-revision").value, ...time });
  }

  function reportTime() {
    const time = takeTime();
    if (time) inTurn(() => post(root.dataset.timeUrl, time));
    return sending;
  }

  function notePresence({ id, pull, type }) {
    if (type === "focus") focused = id;
    else if (focused === id) focused = null;
    if (type !== "blur") recent = recent.filter((each) => each !== id);
    if (type === "focus" && pull === self.pull) recent.push(id);
    const isAway = focused === null && recent.at(-1) === self.id;
    const spending = focused === self.id ? "focus" : isAway ? "away" : null;
    if (spending === spent) return;
    reportTime().then(() => spending === "focus" && refresh());
    if (spent === "away") isInBefore = false;
    spent = spending;
    began = since;
  }

  function announce(type) {
    presence.postMessage({ ...self, type });
    notePresence({ ...self, type });
  }

  presence.addEventListener("message", ({ data }) => notePresence(data));
  for (const type of ["blur", "focus"]) addEventListener(type, () => announce(type));
  document.addEventListener("visibilitychange", () => announce(isHere() ? "focus" : "blur"));
  addEventListener("pagehide", () => {
    const time = takeTime();
    if (time) post(root.dataset.timeUrl, time);
    announce("pagehide");
  });
  if (isHere()) {
    spent = "focus";
    announce("focus");
  }

  // Answers

  // An answer is written "answer:reason". Each question's .was input has the one last known to be
  // stored. The server lets a tab replace only answers that it has had, so another tab's are safe.
  const questionsIn = (region) => [...region.querySelectorAll(".question")];
  const wasOf = (question) => question.querySelector(".was");
  const reasonOf = (question) => question.querySelector(".if-na input");
  const shownRevision = () => byId("questions").dataset.revision;
  // By the .was input's name: answers that were sent since, and may be stored by now.
  const sent = new Map();
  // By revision: the last form that the server has not acknowledged.
  const unsent = new Map();
  let typingTimer;
  let isTouched = false;
  let hasFailed = false;

  function answerOf(question) {
    const answer = question.querySelector(":checked")?.value ?? "";
    return `${answer}:${answer === "na" ? reasonOf(question).value.trim() : ""}`;
  }

  function setAnswer(question, value) {
    const [answer] = value.split(":", 1);
    for (const radio of question.querySelectorAll("[type=radio]")) radio.checked = radio.value === answer;
    reasonOf(question).value = value.slice(answer.length + 1);
  }

  const historyOf = (question) => [wasOf(question).value, ...(sent.get(wasOf(question).name) ?? [])];
  const isEdited = (question) => answerOf(question) !== historyOf(question).at(-1);

  function showSaving(text, isProblem = false) {
    byId("saved").textContent = text;
    byId("saved").classList.toggle("unsaved", isProblem);
  }

  function queueAnswers() {
    clearTimeout(typingTimer);
    if (!isTouched) return;
    isTouched = false;
    const form = new URLSearchParams(new FormData(byId("check")));
    form.delete("csrfmiddlewaretoken");
    for (const [name, values] of sent) for (const value of values) form.append(name, value);
    for (const question of questionsIn(root).filter(isEdited)) sent.set(wasOf(question).name, [...historyOf(question).slice(1), answerOf(question)]);
    unsent.set(shownRevision(), { form, answers: new Map(questionsIn(root).map((each) => [wasOf(each).name, answerOf(each)])) });
  }

  function noteStored(question, value) {
    const was = wasOf(question);
    const values = sent.get(was.name) ?? [];
    sent.set(was.name, values.slice(values.lastIndexOf(value) + 1));
    was.value = value;
  }

  async function sendAnswers() {
    for (const [revision, queued] of [...unsent]) {
      const reply = await post(byId("check").action, queued.form);
      const isRefusal = [409, 422].includes(reply.status) && reply.type?.startsWith("text/plain");
      hasFailed = reply.status !== 204 && !isRefusal;
      document.dispatchEvent(new CustomEvent("reviewhub:autosave", { detail: { ...reply, hasFailed } }));
      if (hasFailed) return showSaving("Not saved yet. Keep this page open, and it will try again.", true);
      isPollOvertaken = true;
      if (unsent.get(revision) === queued) unsent.delete(revision);
      if (isRefusal) showSaving(reply.status === 422 ? `Not saved. ${reply.text}` : reply.text, true);
      else if (revision === shownRevision()) {
        for (const question of questionsIn(root)) noteStored(question, queued.answers.get(wasOf(question).name) ?? wasOf(question).value);
        if (!unsent.size && !isTouched) showSaving("Saved");
      }
      if (isRefusal || !byId("sign-off")) refresh();
    }
  }

  function saveAnswers() {
    queueAnswers();
    return inTurn(sendAnswers);
  }

  // Takes what is stored, unless this tab has changed the answer since.
  function mergeAnswers(shown, fresh) {
    if (shown.dataset.revision !== fresh.dataset.revision) {
      queueAnswers();
      sent.clear();
      return showSaving("");
    }
    const byName = new Map(questionsIn(shown).map((question) => [wasOf(question).name, question]));
    for (const question of questionsIn(fresh)) {
      const { name, value: stored } = wasOf(question);
      const own = byName.get(name);
      if (!own) continue;
      if (!historyOf(own).includes(stored)) {
        if (answerOf(own) !== stored) setAnswer(own, stored);
        sent.delete(name);
      }
      noteStored(own, stored);
      setAnswer(question, answerOf(own));
      reasonOf(question).value = reasonOf(own).value;
    }
  }

  byId("save-answers")?.classList.add("visually-hidden");
  byId("save-answers")?.setAttribute("tabindex", "-1");
  root.addEventListener("input", ({ target }) => {
    if (!target.closest(".question")) return;
    isTouched = true;
    showSaving("Saving…");
    clearTimeout(typingTimer);
    typingTimer = setTimeout(saveAnswers, TYPING_PAUSE_MS);
  });
  root.addEventListener("change", ({ target }) => target.closest(".question") && saveAnswers());
  addEventListener("online", saveAnswers);
  function saveOnLeaving(event) {
    queueAnswers();
    // Out of turn, since the page will not be there when its turn comes.
    for (const { form } of unsent.values()) post(byId("check").action, form);
    if (unsent.size && hasFailed) event.preventDefault();
    if (event.type !== "pagehide") return;
    // A floating companion cannot ask to stay open, so the tab that opened it takes over.
    const posts = [...unsent.values()].map(({ form }) => ({ url: byId("check").action, body: `${form}` }));
    frameElement?.dispatchEvent(new CustomEvent("reviewhub:unsent", { detail: JSON.stringify(posts) }));
  }
  for (const type of ["beforeunload", "pagehide", "reviewhub:closing"]) addEventListener(type, saveOnLeaving);
  root.addEventListener("click", ({ target, pointerType }) => {
    // Arrow keys click a radio too, and must be free to pass over it.
    if (!pointerType || !target.matches(".answers input")) return;
    if (target.value === "problem") byId("title").focus();
    if (target.value === "na") target.closest("fieldset").querySelector(".if-na input").focus();
  });

  // A problem suggests the finding's kind, until the reviewer chooses one.
  let isKindChosen = false;
  function suggestKind({ target }) {
    if (isKindChosen || !target.matches(".problem input, .if-problem a")) return;
    byId("kind").value = target.closest(".question").dataset.kind;
  }
  for (const type of ["change", "click"]) root.addEventListener(type, suggestKind);
  byId("kind")?.addEventListener("change", () => (isKindChosen = true));
  byId("report")?.addEventListener("reset", () => (isKindChosen = false));

  root.addEventListener("submit", (event) => {
    if (event.submitter?.id === "save-answers") {
      event.preventDefault();
      isTouched = true;
      saveAnswers();
    }
    if (event.target.matches(".environment, #page-opener")) isInBefore = event.submitter?.id === "before";
    // The visit is recorded by a request in another tab, whose end this page cannot see.
    if (event.target.matches(".environment, #page-opener")) for (const ms of [250, 700, 1500]) setTimeout(refresh, ms);
  });

  // Refreshing

  const waiting = new Set();
  let isPollOvertaken = false;
  let keepsRefusals = false;
  // By field, and kept while a field is off the page, in case it comes back.
  const drafts = new Map();
  const FIELDS = "input:not([type=hidden]), textarea";
  const stateOf = (element) =>
    element.matches("details") ? "open" : element.matches("[type=radio], [type=checkbox]") ? "checked" : "value";

  setInterval(() => {
    if (document.hidden) return saveAnswers();
    // The companion stays in view during a visit, so it shows the seconds mount up.
    if (spent === "away" && root.querySelector(".needs-stay")) reportTime();
    refresh();
  }, POLL_MS);

  root.addEventListener("htmx:confirm", (event) => {
    const { elt, etc, issueRequest } = event.detail;
    event.preventDefault();
    // Without this, htmx does not say when the request has ended.
    etc.returnPromise = true;
    if (waiting.has(elt)) return;
    waiting.add(elt);
    // htmx forgets which button was pressed once it loses focus.
    const submitter = event.detail.triggeringEvent?.submitter;
    if (submitter?.name) elt.setAttribute("hx-vals", JSON.stringify({ [submitter.name]: submitter.value }));
    const release = () => waiting.delete(elt);
    // The reply to an earlier press may have replaced this button; then its successor is pressed.
    const pressAgain = () => setTimeout(() => byId((submitter ?? elt).id)?.click());
    reportTime();
    saveAnswers();
    inTurn(() => Promise.resolve(elt.isConnected ? issueRequest(true) : pressAgain()).then(release, release));
    isPollOvertaken = true;
  });
  poller.addEventListener("htmx:beforeRequest", () => (isPollOvertaken = waiting.size > 0));

  // The browser's own scroll anchoring loses its place when the anchor's region is replaced.
  function keepPlace() {
    const topOf = (element) => element.getBoundingClientRect().top;
    const isInView = (element) =>
      element.id && element.offsetHeight && topOf(element) >= 0 && topOf(element) < innerHeight;
    const candidates = [document.activeElement, ...root.querySelectorAll(".pull-columns [id]")];
    const anchors = candidates.filter((each) => each.closest(".pull-columns") && isInView(each));
    const tops = anchors.map((each) => [each.id, topOf(each)]);
    // This runs once htmx has swapped, and before anything is painted.
    queueMicrotask(() => {
      const [id, top] = tops.find(([each]) => byId(each)?.offsetHeight) ?? [];
      if (id) scrollBy(0, topOf(byId(id)) - top);
    });
  }

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (scrollY) keepPlace();
    const source = detail.requestConfig.elt;
    keepsRefusals = source === poller;
    if (source === poller && isPollOvertaken) detail.shouldSwap = false;
    if (detail.xhr.status === 403) detail.shouldSwap = true;
    // A form that edits something goes on showing what was saved.
    if (detail.xhr.status === 200 && source.matches("form:not([data-edits])")) {
      source.reset();
      // Left in the emptied field, the next key would be typed there.
      if (source.contains(document.activeElement)) source.querySelector("button:not([type])")?.focus({ preventScroll: true });
      // A page that came back refused has what was typed as its defaults.
      for (const field of source.querySelectorAll(FIELDS)) field.value = "";
    }
  });

  // After a press, go to what is still missing, or to what comes next.
  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    const missing = "#questions > .question:not(:has(:checked)) input";
    // Once keepPlace has run, or it would scroll back.
    if (detail.requestConfig?.elt.id === "catch-up") queueMicrotask(() => byId("to-verify-heading")?.focus());
    if (detail.requestConfig?.elt.id === "confirm-earlier") (root.querySelector(missing) ?? byId("sign-off"))?.focus();
    if (!detail.requestConfig?.elt.matches("#sign-off, #request-changes, #send-message")) return;
    const isRefusedSignOff = detail.xhr.status === 422 && detail.requestConfig.elt.id === "sign-off";
    if (detail.xhr.status === 200 || isRefusedSignOff) {
      const next = byId("send-message") ?? byId("copy-message") ?? root.querySelector("#next-pull, #back-to-queue");
      (isRefusedSignOff ? root.querySelector(missing) : next)?.focus({ focusVisible: true });
    }
  });

  function contentOf(region) {
    const hidden = region.querySelectorAll("[type=hidden]:not([name=csrfmiddlewaretoken], .was)");
    return region.textContent + [...hidden].map((input) => input.value);
  }

  document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
    const [shown, fresh] = [detail.target, detail.fragment.firstElementChild];
    if (keepsRefusals) {
      for (const slot of fresh.querySelectorAll(".refusal")) slot.innerHTML = byId(slot.id)?.innerHTML ?? "";
    }
    if (shown.id === "questions") mergeAnswers(shown, fresh);
    detail.shouldSwap = contentOf(shown) !== contentOf(fresh);
    if (!detail.shouldSwap) return;
    const stateful = (region) => region.querySelectorAll(`:is(${FIELDS}, details)[id]:not(.question *)`);
    for (const element of stateful(shown)) drafts.set(element.id, element[stateOf(element)]);
    for (const element of stateful(fresh)) {
      if (drafts.has(element.id)) element[stateOf(element)] = drafts.get(element.id);
    }
  });
})();
