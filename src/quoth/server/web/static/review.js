// While a proposal is edited, the words above the buttons are the ones that Approve makes live.
const area = document.querySelector("textarea[data-preview]");
const PAUSE_MS = 150;

if (area) {
  const words = document.getElementById("words");
  const label = document.getElementById("approves");
  const [original, originalLabel] = [[...words.children], label.textContent];
  let timer;

  const preview = async () => {
    const asked = area.value;
    const body = new URLSearchParams({ proof: area.form.elements.proof.value, text: asked });
    const answer = await fetch(area.dataset.preview, { method: "POST", body }).catch(() => null);
    const html = answer?.ok && (await answer.text());
    if (html && asked === area.value) {
      words.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.children);
    }
  };
  const follow = () => {
    clearTimeout(timer);
    const isEdited = area.value !== area.defaultValue;
    label.textContent = isEdited ? "Approve my words" : originalLabel;
    if (!isEdited) return words.replaceChildren(...original);
    if (original[0].isConnected) words.replaceChildren(...original.map((part) => part.cloneNode(true)));
    words.querySelector(".statement").textContent = area.value;
    timer = setTimeout(preview, PAUSE_MS);
  };
  area.addEventListener("input", follow);
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) label.closest("button").click();
  });
  area.form.addEventListener("reset", () => {
    area.value = area.defaultValue;
    area.dispatchEvent(new Event("input"));
    area.closest("details").open = false;
  });
  // `e` goes back into an open edit, where the summary's own click would fold it away.
  area.closest("details").querySelector("summary").addEventListener("click", (event) => {
    if (!area.closest("details").open) return;
    event.preventDefault();
    area.focus();
  });
  follow();
}
