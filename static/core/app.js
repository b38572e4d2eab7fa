// What every signed-in page does: local times, copy buttons, and noticing a lost session.
(() => {
  const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

  function localiseTimes() {
    for (const time of document.querySelectorAll("time[datetime]:not([title])")) {
      time.title = full.format(new Date(time.dateTime));
      if ("local" in time.dataset) time.textContent = time.title;
    }
  }

  function showStatus(status) {
    document.getElementById("signed-out").hidden = status !== 401;
    document.getElementById("unreachable").hidden = status > 0 && status < 500;
  }

  const REFUSALS = {
    400: "ReviewHub could not read that request. Reload the page and try again.",
    403: "That was not allowed. Your role may have changed, or this page is from an earlier sign-in.",
    404: "That no longer exists, or you no longer have access to it.",
  };

  function causeOfRefusal({ status, type, text }) {
    if (status === 0) return "ReviewHub did not answer, so that may not have been sent. Try again.";
    if (status === 401) return "That was not sent. Sign in, then try again.";
    if (status !== 413 && status !== 429) return REFUSALS[status] ?? `That failed with error ${status}. Try again.`;
    // A proxy's refusal is a whole page; ours is one line.
    return type?.startsWith("text/plain") ? text : "A proxy in front of ReviewHub refused that.";
  }

  // `source` is "form", "autosave" or "refresh". Only a success from the same source clears a failure.
  function showOutcome(source, reply) {
    showStatus(reply.status);
    const banner = document.getElementById("refused");
    // What is retried by itself needs no more than the banners of showStatus.
    const isOutage = [0, 401].includes(reply.status) || reply.status >= 500;
    if (!reply.hasFailed || (isOutage && source !== "form")) {
      if (banner.dataset.source === source) banner.hidden = true;
      return;
    }
    if (!banner.hidden && source !== "form") return;
    banner.hidden = false;
    banner.dataset.source = source;
    banner.textContent = `${causeOfRefusal(reply)} What you typed here stays.`;
  }

  function noteRequest({ xhr, requestConfig, successful }) {
    const reply = { status: xhr.status, type: xhr.getResponseHeader("Content-Type"), text: xhr.responseText };
    showOutcome(requestConfig?.verb === "get" ? "refresh" : "form", { ...reply, hasFailed: !successful });
  }

  // Signing in again, in any tab, changes the token that this page was given.
  function renewCsrfToken() {
    const token = document.cookie.match(/(?:^|; )reviewhub_csrf=([^;]+)/)?.[1];
    if (!token) return;
    document.body.setAttribute("hx-headers", JSON.stringify({ "X-CSRFToken": token }));
    for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = token;
  }

  async function copy(button) {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.value ?? source.textContent);
    } catch {
      // Plain http has no clipboard, so copy the selection, or leave it to copy by hand.
      source.closest("details")?.setAttribute("open", "");
      source.select ? source.select() : getSelection().selectAllChildren(source);
      if (!document.execCommand("copy")) return;
    }
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  }

  localiseTimes();
  document.addEventListener("htmx:afterSettle", localiseTimes);
  // Status 0 is also what a request gets that the page itself cancelled, so that case has its own event.
  document.addEventListener("htmx:afterRequest", (event) => event.detail.xhr.status && noteRequest(event.detail));
  document.addEventListener("htmx:sendError", (event) => noteRequest(event.detail));
  document.addEventListener("reviewhub:autosave", (event) => showOutcome("autosave", event.detail));
  addEventListener("focus", () => {
    renewCsrfToken();
    fetch("/ping").then((reply) => showStatus(reply.status), () => showStatus(0));
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-copy]");
    if (button) copy(button);
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  });
  // The tab may hold a half-typed finding, which is not for the next person who signs in.
  document.querySelector("form[action$='/logout/']")?.addEventListener("submit", () => sessionStorage.clear());
})();
