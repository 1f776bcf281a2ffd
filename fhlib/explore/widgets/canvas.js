// Shows the panels that Python drew, and reports clicks on its pictures.

function element(className, parent) {
  const div = document.createElement("div");
  div.className = className;
  parent?.append(div);
  return div;
}

function parse(html) {
  const holder = element("");
  holder.innerHTML = html;
  return Object.assign(holder.firstChild, { source: html });
}

function loaded(image) {
  return image.complete || new Promise((done) => (image.onload = image.onerror = done));
}

// Makes `nodes` the children of `parent`, and leaves alone those that are in place already.
function setChildren(parent, nodes) {
  nodes.forEach((node, index) => {
    const old = parent.children[index];
    if (!old) parent.append(node);
    else if (old !== node) old.replaceWith(node);
  });
  while (parent.children.length > nodes.length) parent.lastChild.remove();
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
    const figures = htmlRows.map((htmlRow, row) =>
      htmlRow.map((html, column) => {
        const old = panels.children[row]?.children[column];
        return old?.source === html ? old : parse(html);
      }),
    );
    // Swapping only when every image has loaded leaves no blank frame in between.
    const images = figures.flat().flatMap((figure) => [...figure.querySelectorAll("img")]);
    await Promise.all(images.map(loaded));
    if (frame !== latest) return;
    const rows = figures.map((_, row) => panels.children[row] ?? element("fh-row"));
    rows.forEach((row, index) => setChildren(row, figures[index]));
    setChildren(panels, rows);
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
