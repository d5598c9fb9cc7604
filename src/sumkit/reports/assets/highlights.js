// Pointing at a mark lights up those that share its link. A click brings its twin in another text into view.
(() => {
  const links = (mark) => mark.dataset.link.split(" ");

  function twins(event) {
    const mark = event.target.closest?.(".linked mark[data-link]");
    if (!mark) return [];
    const link = links(mark)[0];
    return [...mark.closest(".linked").querySelectorAll("mark[data-link]")].filter((other) =>
      links(other).includes(link),
    );
  }

  function light(marks) {
    for (const mark of document.querySelectorAll("mark.lit")) mark.classList.remove("lit");
    for (const mark of marks) mark.classList.add("lit");
  }

  document.addEventListener("mouseover", (event) => {
    const marks = twins(event);
    if (marks.length) light(marks);
  });
  document.addEventListener("click", (event) => {
    const marks = twins(event);
    light(marks);
    marks.find((mark) => mark.parentNode !== event.target.parentNode)?.scrollIntoView({ block: "nearest" });
  });
})();
