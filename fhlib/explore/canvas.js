// Shows the panels that Python drew, and reports clicks on its pictures.

function element(className, parent) {
  const div = document.createElement("div");
  div.className = className;
  parent?.append(div);
  return div;
}

function render({ model, el }) {
  const root = element("fh-canvas", el);
  const message = element("fh-message", root);
  const panels = element("fh-panels", root);
  element("fh-busy", root).textContent = "working…";
  message.setAttribute("role", "alert");
  let latest = 0;

  async function showPanels(htmlRows) {
    const frame = ++latest;
    const rows = htmlRows.map((html) => {
      const row = element("fh-row");
      row.innerHTML = html.join("");
      return row;
    });
    // Swapping only when every image is decoded leaves no blank frame in between.
    const images = rows.flatMap((row) => [...row.querySelectorAll("img")]);
    await Promise.allSettled(images.map((image) => image.decode()));
    if (frame === latest) panels.replaceChildren(...rows);
  }

  function receive(update) {
    root.setAttribute("aria-busy", update.busy);
    if (!update.rows) return;
    message.textContent = update.message;
    root.classList.toggle("fh-stale", Boolean(update.message));
    showPanels(update.rows);
  }

  panels.addEventListener("pointerdown", (event) => {
    const picture = event.target.closest(".fh-click");
    if (!picture || event.button !== 0) return;
    const toPixels = picture.querySelector("svg").getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPixels);
    const place = (node) => [...node.parentNode.children].indexOf(node);
    const figure = picture.closest("figure");
    model.send({ kind: "click", row: place(figure.parentNode), column: place(figure), x, y });
  });

  model.on("msg:custom", receive);
  model.send({ kind: "open" });
  return () => model.off("msg:custom", receive);
}

export default { render };
