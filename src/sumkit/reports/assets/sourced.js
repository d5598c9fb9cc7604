// Leads from a sentence to its sources and back. Sentence 3 has the link "3", and its sources "3.0", "3.1", …
(() => {
  const ids = ["result", "documents", "place", "unfold", "in-view"];
  const [result, documents, place, unfold, inView] = ids.map((id) => document.getElementById(id));
  const [position, strip] = [".position", ".strip"].map((selector) => document.querySelector(selector));
  const bars = [...strip.querySelectorAll("[data-link]")];
  const parts = [...documents.querySelectorAll("[data-start]")];
  const folds = [...documents.querySelectorAll(".fold")];
  const links = (element) => element.dataset.link.split(" ");
  const linked = (parent, link) => [...parent.querySelectorAll(`mark[data-link~="${link}"]`)];
  const box = (element) => element.getBoundingClientRect();
  const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
  // On a phone, the result stands above the documents and covers their top.
  const covering = () => (box(result).left === box(documents).left ? result.offsetHeight : 0) + position.offsetHeight;
  let current = -1;

  function choose(sentence) {
    current = sentence;
    const sources = bars.filter((bar) => parseInt(bar.dataset.link) === sentence);
    const marks = linked(result, sentence);
    for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
    for (const element of [...marks, ...sources, ...sources.flatMap((bar) => linked(documents, bar.dataset.link))]) {
      element.classList.add("lit");
    }
    const places = [...new Set(sources.map((bar) => bar.dataset.place))].join(" · ");
    place.textContent = sources.length ? `Source: ${places}` : "This sentence has no source";
    if (box(marks[0]).top < box(result).top || box(marks.at(-1)).bottom > Math.min(box(result).bottom, innerHeight)) {
      result.scrollTop += box(marks[0]).top - box(result).top - 24;
    }
    return marks[0];
  }

  function toSource(link) {
    const [mark] = linked(documents, link);
    if (mark) {
      const room = innerHeight - covering();
      // Past the documents' end, the footer would push the result out of view.
      scrollBy(0, Math.min(box(mark).top - covering() - room / 5, box(result.parentNode).bottom - innerHeight + 8));
    }
    const sentence = choose(parseInt(link));
    (mark ?? sentence).focus({ preventScroll: true });
  }

  function follow(element) {
    if (result.contains(element)) return toSource(element.matches("mark") ? `${links(element)[0]}.0` : links(element)[0]);
    const sentences = links(element).map((link) => parseInt(link));
    choose(sentences.includes(current) ? current : sentences[0]).focus({ preventScroll: true });
  }

  function offsetAt(y) {
    const part = parts.find((part) => box(part).bottom > y) ?? parts.at(-1);
    return part ? +part.dataset.start + part.dataset.size * clamp((y - box(part).top) / box(part).height || 0, 0, 1) : 0;
  }

  function showPosition() {
    const start = offsetAt(covering());
    inView.setAttribute("x", start);
    inView.setAttribute("width", Math.max(offsetAt(innerHeight) - start, 0));
  }

  // A sentence may be cut into several marks. The first stands for it.
  const seen = new Set();
  for (const mark of document.querySelectorAll("mark[data-link]")) {
    const isFirst = links(mark).some((link) => !seen.has(link));
    for (const link of links(mark)) seen.add(link);
    mark.tabIndex = isFirst ? 0 : -1;
    mark.setAttribute("role", "link");
  }
  result.parentNode.addEventListener("click", ({ target }) => {
    const isSelecting = target.matches("mark") && !getSelection().isCollapsed;
    if (target.matches("[data-link]") && !isSelecting) follow(target);
  });
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Enter" && event.target.matches("mark[data-link]")) follow(event.target);
    else if (step && linked(result, current + step).length) toSource(`${current + step}.0`);
  });
  strip.addEventListener("click", ({ clientX }) => {
    const distance = (bar) => Math.max(box(bar).left - clientX, clientX - box(bar).right);
    if (bars.length) toSource(bars.reduce((best, bar) => (distance(bar) < distance(best) ? bar : best)).dataset.link);
  });
  unfold.hidden = !folds.length;
  unfold.addEventListener("click", () => {
    const open = unfold.getAttribute("aria-pressed") === "false";
    const anchor = parts.find((part) => box(part).bottom > covering()) ?? documents;
    const top = box(anchor).top;
    unfold.setAttribute("aria-pressed", open);
    for (const fold of folds) fold.open = open;
    scrollBy(0, box(anchor).top - top);
  });
  addEventListener("scroll", showPosition, { passive: true });
  new ResizeObserver(showPosition).observe(documents);
})();
