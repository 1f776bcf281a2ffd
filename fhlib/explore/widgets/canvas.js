// Shows the panels that Python drew, and reports clicks and drags on its pictures.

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

// Moves a marked point with the pointer until it is let go. A press that stays put is a click.
function drag(point, press, pixel, report) {
  const { e: x, f: y } = point.transform.baseVal[0].matrix;
  const start = pixel(press);
  let outcome = { kind: "click", ...start };
  point.setPointerCapture(press.pointerId);
  point.onpointermove = (event) => {
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (outcome.kind === "click" && distance < 2) return;
    const now = pixel(event);
    const number = Number(point.dataset.number);
    outcome = { kind: "drag", number, x: x + now.x - start.x, y: y + now.y - start.y };
    point.setAttribute("transform", `translate(${outcome.x} ${outcome.y})`);
    point.closest("figure").source = null; // it no longer shows what Python drew
  };
  point.onlostpointercapture = () => {
    point.onpointermove = null;
    report(outcome);
  };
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
    const pixel = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPixels);
      return { x, y };
    };
    const place = (node) => [...node.parentNode.children].indexOf(node);
    const figure = picture.closest("figure");
    const panel = { row: place(figure.parentNode), column: place(figure) };
    const report = (what) => model.send({ ...what, ...panel });
    const point = event.target.closest(".fh-point");
    if (point) drag(point, event, pixel, report);
    else report({ kind: "click", ...pixel(event) });
  });

  model.on("msg:custom", receive);
  model.send({ kind: "open" });
  return () => model.off("msg:custom", receive);
}

export default { render };
