// Jupyter drops a connection that carries over 10 MB at once, so the file goes in pieces.
const PIECE = 4_000_000;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.setAttribute("aria-label", "Upload a photo");
  input.style.cssText = "width: 280px; margin: 4px 2px";
  input.onchange = async () => {
    const file = input.files[0];
    if (!file) return;
    const { name, size } = file;
    // A file over the limit is only announced, and Python refuses it.
    const length = size > model.get("max_bytes") ? 0 : size;
    let start = 0;
    do {
      const piece = await file.slice(start, Math.min(start + PIECE, length)).arrayBuffer();
      model.send({ name, size, start }, undefined, [piece]);
      start += PIECE;
    } while (start < length);
    input.value = "";
  };
  el.append(input);
}

export default { render };
