// Brings a draft from the probe into view as it arrives, so that only the sentence is left to type.
(() => {
  const shownId = () => document.getElementById("draft-id")?.value;
  let known = shownId();

  document.addEventListener("htmx:afterSettle", () => {
    if (shownId() === known) return;
    known = shownId();
    // Discarding removes the button that had the focus.
    if (!known && document.activeElement === document.body) document.getElementById("report-finding").focus({ preventScroll: true });
    if (!known || document.activeElement.matches("textarea, input:not([type=radio], #title)") || document.querySelector("dialog[open]")) return;
    const title = document.getElementById("title");
    title.focus({ preventScroll: true });
    title.scrollIntoView({ block: "start" });
  });
})();
