// What the companion adds to pull.js: it stays on its check, whatever is pressed in it.
(() => {
  const root = document.getElementById("pull");
  document.documentElement.style.colorScheme = top.document.documentElement.style.colorScheme;

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([hx-get], [hx-post])");
    if (!link) return;
    const href = link.getAttribute("href");
    const place = href.startsWith("#") && document.getElementById(href.slice(1));
    if (place) {
      event.preventDefault();
      place.scrollIntoView({ block: "center" });
      return place.focus({ preventScroll: true });
    }
    // What the companion leaves out is on the pull's page.
    if (href.startsWith("#")) link.href = root.dataset.pull + href;
    link.target = "_blank";
    link.relList.add("noopener");
  });
  document.addEventListener("submit", ({ target }) => target.method === "post" && (target.target = "_blank"));
  document.addEventListener("click", ({ target }) => target.closest("#close-companion") && top.close());

  // Brings the form's button into view with its field.
  document.getElementById("title")?.addEventListener("input", ({ target }) => target.scrollIntoView({ block: "nearest" }));

  function keepTypedFinding(event) {
    const fields = [...document.querySelectorAll("#title, #report textarea, #screenshots")];
    if (fields.some((field) => field.value.trim())) event.preventDefault();
  }
  for (const type of ["beforeunload", "reviewhub:closing"]) addEventListener(type, keepTypedFinding);

  // The heading and the decision stay in view, and must not cover what has the focus.
  new ResizeObserver(() => {
    const heightOf = (id) => `${document.getElementById(id).offsetHeight}px`;
    document.documentElement.style.setProperty("--heading", heightOf("heading"));
    document.documentElement.style.setProperty("--decision", heightOf("decision"));
  }).observe(root);
})();
