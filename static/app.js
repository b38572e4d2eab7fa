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

  function causeOfRefusal(xhr) {
    if (xhr.status !== 413 && xhr.status !== 429) return REFUSALS[xhr.status];
    // A proxy's refusal is a whole page; ours is one line.
    const isOurs = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    return isOurs ? xhr.responseText : "A proxy in front of ReviewHub refused that.";
  }

  function showRefusal({ xhr, requestConfig }) {
    const banner = document.getElementById("refused");
    const cause = causeOfRefusal(xhr);
    // A refresh in the background must not take away the answer to a form.
    if (!cause && banner.dataset.verb !== requestConfig?.verb) return;
    const isNews = banner.hidden || requestConfig?.verb !== "get";
    banner.hidden = !cause;
    if (!cause || !isNews) return;
    banner.dataset.verb = requestConfig.verb;
    banner.textContent = `${cause} What you typed here stays.`;
    banner.scrollIntoView({ block: "nearest" });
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
      // Plain http has no clipboard, so leave the text ready to copy by hand.
      source.closest("details")?.setAttribute("open", "");
      source.select ? source.select() : getSelection().selectAllChildren(source);
      return;
    }
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  }

  localiseTimes();
  document.addEventListener("htmx:afterSettle", localiseTimes);
  document.addEventListener("htmx:afterRequest", (event) => showStatus(event.detail.xhr.status));
  document.addEventListener("htmx:afterRequest", (event) => showRefusal(event.detail));
  addEventListener("focus", () => {
    renewCsrfToken();
    fetch("/ping").then((reply) => showStatus(reply.status), () => showStatus(0));
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-copy]");
    if (button) copy(button);
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  });
})();
