// A link opens the closed group that it leads to. Enter on a summary's fragment acts as a click.
(() => {
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    const group = target?.closest("details");
    if (!group || group.open) return;
    group.open = true;
    target.scrollIntoView();
  }

  for (const mark of document.querySelectorAll(".summary mark[data-link]")) mark.tabIndex = 0;
  document.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("mark") && target.click());
  document.addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
})();
