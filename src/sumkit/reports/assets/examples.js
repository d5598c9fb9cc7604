// Shows one example at a time, and its document as the chosen system copies from it. #example-9 is an address.
(() => {
  const examples = [...document.querySelectorAll(".example")];
  const [menu, previous, next] = ["example", "previous", "next"].map((id) => document.getElementById(id));
  const controls = menu.parentNode;
  let current = 0;

  function choose(example, system) {
    for (const part of example.querySelectorAll("[data-system]")) {
      const chosen = part.dataset.system === system;
      part.classList.toggle("chosen", chosen);
      if (part.matches(".source")) part.hidden = !chosen;
    }
  }

  function show(index) {
    current = menu.selectedIndex = index;
    examples.forEach((example, at) => (example.hidden = at !== index));
    choose(examples[index], examples[index].dataset.system);
    previous.disabled = index === 0;
    next.disabled = index === examples.length - 1;
  }

  function open(index) {
    if (!examples[index]) return;
    show(index);
    history.replaceState(null, "", `#example-${index + 1}`);
    controls.scrollIntoView();
  }

  function follow() {
    show(current);
    open(location.hash.match(/^#example-(\d+)$/)?.[1] - 1);
  }

  for (const output of document.querySelectorAll(".output")) {
    for (const event of ["click", "focusin"]) {
      output.addEventListener(event, () => choose(output.closest(".example"), output.dataset.system));
    }
    for (const mark of output.querySelectorAll("mark[data-link]")) mark.tabIndex = 0;
  }
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "Enter" && event.target.matches(".output mark")) event.target.click();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && event.target !== menu && controls.getBoundingClientRect().top < innerHeight) open(current + step);
  });
  menu.addEventListener("change", () => open(menu.selectedIndex));
  previous.addEventListener("click", () => open(current - 1));
  next.addEventListener("click", () => open(current + 1));
  for (const event of ["hashchange", "pageshow"]) addEventListener(event, follow);
  follow();
})();
