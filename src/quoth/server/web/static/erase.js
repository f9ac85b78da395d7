// Offers to erase the words that are selected. The form is `selection` in erase.html.
const form = document.querySelector("form.selection");
const SHORTEST = 2;
const GAP = 8;

function offer() {
  const selection = getSelection();
  const words = selection.toString().trim();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  const node = range?.commonAncestorContainer;
  const around = node instanceof Element ? node : node?.parentElement;
  const isTyping = document.activeElement.matches("input, textarea");
  form.hidden = words.length < SHORTEST || isTyping || !around?.closest("main");
  if (form.hidden) return;
  form.elements.text.value = words;
  // A selection may run on past its record's end, as a triple click's does.
  const record = range.startContainer.parentElement.closest("[data-record]");
  form.elements.id.value = record?.dataset.record ?? "";
  const box = range.getBoundingClientRect();
  const within = (at, most) => `${Math.max(GAP, Math.min(at, most - GAP))}px`;
  form.style.left = within(box.left, document.documentElement.clientWidth - form.offsetWidth);
  form.style.top = within(box.bottom + GAP, innerHeight - form.offsetHeight);
}

if (form) {
  document.addEventListener("selectionchange", offer);
  for (const move of ["scroll", "resize"]) addEventListener(move, offer, { passive: true });
  // Otherwise the press would clear the selection, and hide its own button.
  form.addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, textarea");
    if (["Delete", "Backspace"].includes(event.key) && !isTyping && !form.hidden) form.requestSubmit();
  });
}
