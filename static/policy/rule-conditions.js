// Adds and removes the nested conditions of a rule's form.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-add-condition], [data-remove-condition]");
  if (!button) return;
  const { form } = button;
  const group = button.closest(".condition-group");
  const name = button.dataset.addCondition;
  if (name) {
    let number = 0;
    while (form.elements[`${name}-${number}-paths`]) number += 1;
    const blank = document.getElementById("blank-condition").innerHTML;
    group.insertAdjacentHTML("beforeend", blank.replaceAll("__group__", name).replaceAll("__prefix__", `${name}-${number}`));
    group.lastElementChild.querySelector("textarea").focus();
  } else {
    button.closest(".condition").remove();
    group.querySelector("[data-add-condition]").focus();
  }
  // The preview listens for this.
  form.dispatchEvent(new Event("input", { bubbles: true }));
});
