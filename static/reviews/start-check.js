// Opens the companion from the queue or a pull's page, and looks after it while it is open.
(() => {
  const SIZE = { width: 380, height: 640 };
  const RETRY_MS = 4000;
  const presence = new BroadcastChannel("reviewhub:presence");
  const post = (url, body) =>
    fetch(url, { method: "POST", body, headers: { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" } });
  const showOutcome = (detail) => document.dispatchEvent(new CustomEvent("reviewhub:autosave", { detail }));
  let popUp;
  let frame;

  // The floating window cannot be given an address, so it shows the companion in a frame.
  async function openFloating() {
    const floating = await documentPictureInPicture.requestWindow(SIZE);
    frame = floating.document.createElement("iframe");
    frame.title = floating.document.title = "ReviewHub companion";
    frame.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
    floating.document.documentElement.lang = "en";
    // Chromium's floating window is dark whatever the tab is, so the companion is told.
    floating.document.documentElement.style.colorScheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    frame.addEventListener("load", () => floating.document.hasFocus() && frame.contentWindow.focus());
    frame.addEventListener("reviewhub:unsent", ({ detail }) => adopt(JSON.parse(detail)));
    floating.addEventListener("focus", () => floating.setTimeout(() => frame.contentWindow.focus()));
    floating.document.body.append(frame);
    return frame.contentWindow;
  }

  function openPopUp() {
    const left = screenX + outerWidth - SIZE.width - 24;
    return (popUp = open("", "reviewhub-companion", `width=${SIZE.width},height=${SIZE.height},left=${left},top=${screenY + 96}`));
  }

  async function companionWindow() {
    if (window.documentPictureInPicture?.window) return frame.contentWindow;
    if (popUp && !popUp.closed) return popUp;
    return window.documentPictureInPicture ? openFloating().catch(openPopUp) : openPopUp();
  }

  async function start(pull) {
    const companion = await companionWindow();
    const reply = companion && (await post(`${pull}start/`).catch(() => null));
    if (reply?.ok) {
      const address = new URL(reply.headers.get("HX-Redirect"), location).href;
      if (companion.location.href !== address) companion.location.replace(address);
      return companion.top.focus();
    }
    if (companion?.location.href === "about:blank") companion.top.close();
    // The pull's page does all that the companion does, and can say what is wrong.
    if (reply || !companion) location.assign(pull);
    else showOutcome({ status: 0, hasFailed: true });
  }

  document.addEventListener("click", ({ target }) => {
    const pull = target.closest("[data-start-check]")?.dataset.startCheck;
    if (pull) start(pull);
  });

  // A floating window closes without asking, so this tab takes over the answers that it had not sent.
  const adopted = new Set();

  function adopt(posts) {
    for (const each of posts) {
      adopted.add(each);
      deliver(each);
    }
  }

  async function deliver(each) {
    const { status } = await post(each.url, new URLSearchParams(each.body)).catch(() => ({ status: 0 }));
    const hasFailed = ![204, 404, 409, 422].includes(status);
    showOutcome({ status, hasFailed });
    if (hasFailed) setTimeout(deliver, RETRY_MS, each);
    else adopted.delete(each);
  }

  // It also closes when this tab leaves its page.
  addEventListener("beforeunload", (event) => {
    const mayClose = frame?.contentWindow?.dispatchEvent(new Event("reviewhub:closing", { cancelable: true })) ?? true;
    if (adopted.size || !mayClose) event.preventDefault();
  });

  // Time in the queue is not time in the environment. A pull's page speaks for itself.
  if (!document.getElementById("pull")) {
    const id = Math.random();
    for (const type of ["focus", "blur", "pagehide"]) addEventListener(type, () => presence.postMessage({ id, type }));
  }
})();
