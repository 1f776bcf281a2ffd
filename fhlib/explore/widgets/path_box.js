function render({ model, el }) {
  const input = document.createElement("input");
  input.placeholder = input.ariaLabel = "or a file's path, then Enter";
  input.className = "fh-path";
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) model.send({ path: input.value });
  };
  const show = () => (input.value = model.get("value"));
  model.on("change:value", show);
  show();
  el.append(input);
}

export default { render };
