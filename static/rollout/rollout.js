// One box ticks all those with the name that it gives.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.tickAll) return;
  for (const box of document.getElementsByName(target.dataset.tickAll)) box.checked = target.checked;
});
