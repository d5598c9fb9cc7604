// A table row that holds a linked mark acts as that mark, by pointer or keyboard. Needs highlights.js.
for (const mark of document.querySelectorAll(".linked td mark[data-link]")) {
  const row = mark.closest("tr");
  row.tabIndex = 0;
  row.addEventListener("keydown", (event) => event.key === "Enter" && mark.click());
  row.addEventListener("click", (event) => {
    if (event.target === mark) return;
    event.stopPropagation();
    mark.click();
  });
}
