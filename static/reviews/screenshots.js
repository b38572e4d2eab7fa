// Screenshots for a finding: pasted, dropped or chosen, and shown before they are sent.
(() => {
  const input = document.getElementById("screenshots");
  if (!input) return;
  const { form } = input;
  const previews = document.getElementById("previews");
  const problems = document.getElementById("screenshot-problems");
  const { most, megabytes } = input.dataset;
  // Each file with its preview. The input is what gets sent, so it is kept in step.
  const chosen = new Map();

  function fillInput() {
    const transfer = new DataTransfer();
    for (const file of chosen.keys()) transfer.items.add(file);
    input.files = transfer.files;
  }

  function whyNot(file) {
    if (!input.accept.split(",").includes(file.type)) return "it is not a PNG, JPEG, GIF or WebP image";
    if (file.size > megabytes * 1024 * 1024) return `it is larger than ${megabytes} MB. Crop it, or save it as a JPEG`;
    if (chosen.size >= most) return `a finding takes ${most} screenshots at most`;
  }

  function remove(file) {
    chosen.get(file)?.remove();
    chosen.delete(file);
  }

  function preview(file) {
    const item = document.getElementById("preview").content.firstElementChild.cloneNode(true);
    const [image, edit, button] = item.querySelectorAll("img, button");
    image.alt = file.name;
    button.setAttribute("aria-label", `Remove ${file.name}`);
    edit.setAttribute("aria-label", `Mark or black out ${file.name}`);
    edit.addEventListener("click", () => form.dispatchEvent(new CustomEvent("reviewhub:edit-screenshot", { detail: file })));
    button.addEventListener("click", () => {
      remove(file);
      problems.textContent = "";
      fillInput();
      input.focus();
    });
    // The page's content policy allows data: images, and not blob: ones.
    const reader = new FileReader();
    reader.addEventListener("load", () => (image.src = reader.result));
    reader.readAsDataURL(file);
    return previews.appendChild(item);
  }

  function add(files) {
    const refusals = [];
    for (const file of [...files]) {
      const reason = whyNot(file);
      if (reason) refusals.push(`“${file.name}” was not added: ${reason}.`);
      else if (!chosen.has(file)) chosen.set(file, preview(file));
    }
    problems.textContent = refusals.join(" ");
    fillInput();
  }

  function take(event, files) {
    event.preventDefault();
    add(files);
    previews.parentElement.scrollIntoView({ block: "nearest" });
  }

  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  form.classList.add("takes-drops");
  input.addEventListener("change", () => add(input.files));
  // From capture.js: a captured screen, or an edited picture in place of its original.
  form.addEventListener("reviewhub:screenshot", ({ detail }) => {
    remove(detail.replaced);
    add([detail.file]);
  });
  input.addEventListener("cancel", fillInput);
  document.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // Spreadsheets copy a picture along with their text, and in a field it is the text that is meant.
    const isText = types.includes("text/plain") && event.target.matches("input:not([type=file]), textarea");
    if (files.length && !isText) take(event, files);
  });
  // Anywhere on the page: a near miss would otherwise open the file in place of the typed text.
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    form.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("dropping");
    if (carriesFiles(event)) take(event, event.dataTransfer.files);
  });
  form.addEventListener("htmx:responseError", ({ detail }) => {
    if (detail.xhr.status !== 413 || !chosen.size) return;
    problems.textContent = "That upload is too large for ReviewHub, or for a proxy in front of it. Remove a screenshot and send it again.";
  });
  form.addEventListener("reset", () => {
    chosen.clear();
    previews.replaceChildren();
    problems.textContent = "";
  });
})();
