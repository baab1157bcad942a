async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("button, a[href^='#']");
  if (target?.matches(".zoom button")) {
    zoomTo(target);
  } else if (target?.matches(".copy")) {
    copy(target);
  } else if (target?.matches(".bar")) {
    event.preventDefault();
    tell(target);
  } else if (target?.hash && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    goTo(target.hash);
  }
  rememberSoon();
});
form.addEventListener("input", () => {
  applyFilter();
  showResults();
  rememberSoon();
});
form.addEventListener("change", remember);
addEventListener("scroll", rememberSoon, { capture: true, passive: true });
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => Object.values(lists).forEach((list) => list.show(0, Infinity)));

document.body.classList.add("scripted");
for (const control of all("#filter, .zoom")) control.hidden = false;
history.scrollRestoration = "manual";
if (!history.state) applyFilter();
arrive();
addEventListener("load", () => {
  setTimeout(prepare, 100, Object.values(lists).flatMap((list) => list.all));
});
