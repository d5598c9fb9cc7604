// Shows one example at a time, and its document as the chosen system copies from it.
(() => {
  const examples = [...document.querySelectorAll(".example")];
  const [menu, previous, next] = ["example", "previous", "next"].map((id) => document.getElementById(id));

  function choose(example, system) {
    for (const part of example.querySelectorAll("[data-system]")) {
      const chosen = part.dataset.system === system;
      part.classList.toggle("chosen", chosen);
      if (part.matches(".source")) part.hidden = !chosen;
    }
  }

  function show(index) {
    examples.forEach((example, at) => (example.hidden = at !== index));
    choose(examples[index], examples[index].dataset.system);
    menu.selectedIndex = index;
    previous.disabled = index === 0;
    next.disabled = index === examples.length - 1;
  }

  for (const output of document.querySelectorAll(".output")) {
    for (const event of ["click", "focus"]) {
      output.addEventListener(event, () => choose(output.closest(".example"), output.dataset.system));
    }
  }
  menu.addEventListener("change", () => show(menu.selectedIndex));
  previous.addEventListener("click", () => show(menu.selectedIndex - 1));
  next.addEventListener("click", () => show(menu.selectedIndex + 1));
  show(0);
})();
