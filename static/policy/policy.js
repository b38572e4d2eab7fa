// Picking a repository opens its page at once, so the picker always shows what a save would edit.
(() => {
  const picker = document.getElementById("scope");
  const editor = document.getElementById("policy-form");
  if (!picker) return;
  let isEdited = false;

  editor?.addEventListener("input", () => (isEdited = true));
  picker.addEventListener("change", () => {
    if (isEdited && !confirm("Leave this page? What you changed here is not saved.")) {
      return picker.reset();
    }
    // Until the next page arrives, these still lead to the old choice.
    document.getElementById("policy-page").inert = true;
    picker.submit();
  });
  // Going back restores the page as it was left.
  addEventListener("pageshow", () => {
    picker.reset();
    document.getElementById("policy-page").inert = false;
  });
  picker.hidden = false;
})();
