// Keeps the queue fresh. A refresh replaces only the rows, so the filters keep what is being typed.
(() => {
  const SECONDS = { visible: 5, hidden: 60 };
  let timer;
  let shown;

  function refreshLater() {
    clearTimeout(timer);
    timer = setTimeout(refresh, SECONDS[document.visibilityState] * 1000);
  }

  function refresh() {
    htmx.trigger("#rows", "refresh");
    refreshLater();
  }

  // Replacing the rows drops selected text and a click in progress, so do it only for news.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (!detail.shouldSwap) return;
    detail.shouldSwap = detail.serverResponse !== shown;
    shown = detail.serverResponse;
  });
  document.addEventListener("visibilitychange", () => (document.hidden ? refreshLater() : refresh()));
  refreshLater();
})();
