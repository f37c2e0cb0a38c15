addEventListener("DOMContentLoaded", () => {
  // A table, equation or printed result that does not fit says so.
  const boxes = "table.dataframe, .table-wrapper, math[display=block], .cell_output pre";
  for (const box of document.querySelectorAll(boxes)) {
    const sign = box.parentNode.insertBefore(document.createElement("span"), box);
    new ResizeObserver(() => {
      sign.classList.toggle("wider", box.scrollWidth > box.clientWidth + 2);
      sign.classList.toggle("taller", box.matches("table") && box.scrollHeight > box.clientHeight + 2);
    }).observe(box);
  }
  for (const cell of document.querySelectorAll(".dataframe :is(td, th)")) {
    cell.style.setProperty("--letters", cell.textContent.length);
  }
  // A link to a row opens its table, and shows the table's caption and headings too.
  const showRow = () => {
    const row = location.hash && document.querySelector(`tr[id="${CSS.escape(location.hash.slice(1))}"]`);
    if (!row) return;
    row.closest("details")?.setAttribute("open", "");
    row.scrollIntoView();
    row.closest("table").scrollIntoView({ block: "center" });
  };
  addEventListener("hashchange", showRow);
  addEventListener("load", () => setTimeout(showRow));
  // On a phone, the contents close once a section is chosen.
  document.querySelector(".toc-tree")?.addEventListener("click", () => (document.getElementById("__toc").checked = false));
  // A click, or Enter, enlarges a picture. A second click, or Escape, closes it.
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => event.stopPropagation(); // Sphinx would keep Escape for itself
  for (const picture of document.querySelectorAll("article img")) {
    picture.tabIndex = 0;
    picture.onkeydown = (event) => event.key === "Enter" && picture.click();
    picture.onclick = (event) => {
      event.preventDefault();
      dialog.replaceChildren(Object.assign(new Image(), { src: picture.src, alt: picture.alt }));
      dialog.showModal();
    };
  }
});
