// In a live study, the box that sends one message to both systems.

/** `send` resolves when the page has both replies, or when it has shown why not. */
function composerView(send) {
  const placeholder = "Say something to both systems. Esc leaves this box, for voting by keyboard.";
  const input = h("input", { type: "text", dir: "auto", maxlength: 4000, placeholder, "aria-label": "Your message" });
  const submit = button("Send", null, { type: "submit", kind: "primary" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!input.value.trim() || submit.disabled) return;
    submit.disabled = true;
    submit.textContent = "Both are writing…";
    await send(input.value);
    submit.disabled = false;
    submit.textContent = "Send";
  };
  return h("form.st-composer", { onsubmit }, input, submit);
}
