// Colab drops a message of over 1 MB, and sends bytes as text that is a third longer.
const PIECE = 600_000;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.setAttribute("aria-label", "Upload a photo");
  input.style.cssText = "width: 110px; margin: 4px 2px; color: transparent"; // no "No file chosen"
  input.onchange = async () => {
    const file = input.files[0];
    if (!file) return;
    const { name, size } = file;
    // A file over the limit is only announced, and Python refuses it.
    const length = size > model.get("max_bytes") ? 0 : size;
    let start = 0;
    input.disabled = true; // the pieces of two files must not mingle
    try {
      do {
        const piece = await file.slice(start, Math.min(start + PIECE, length)).arrayBuffer();
        model.send({ name, size, start }, undefined, [piece]);
        start += PIECE;
      } while (start < length);
    } finally {
      Object.assign(input, { disabled: false, value: "" });
    }
  };
  el.append(input);
}

export default { render };
