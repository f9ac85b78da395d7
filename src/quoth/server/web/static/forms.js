// Forms are sent once and from where they stand, so that a refusal costs nothing that was typed.
const SETTLE_MS = 600; // longer than a double press
const DRAFT = "draft:";
const here = () => location.pathname + location.search;
const action = (form) => form.getAttribute("action");

// Drafts last as long as the tab, through a reload or a new sign-in.
const draftName = (area) => `${DRAFT}${action(area.form)}:${area.name}`;
const areas = [...document.querySelectorAll("textarea")].filter((area) => area.form?.method === "post");
for (const area of areas) {
  const draft = sessionStorage.getItem(draftName(area));
  if (draft !== null) {
    area.value = draft;
    area.closest("details")?.setAttribute("open", "");
  }
  area.addEventListener("input", () => {
    if (area.value === area.defaultValue) sessionStorage.removeItem(draftName(area));
    else sessionStorage.setItem(draftName(area), area.value);
  });
}

// After an action, the place where its button was may hold another: the next proposal's, or Unpin.
const before = JSON.parse(sessionStorage.getItem("pressed"));
sessionStorage.removeItem("pressed");
if (before) {
  const buttons = document.querySelectorAll("form.decides button");
  for (const button of buttons) button.ariaDisabled = "true";
  setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), SETTLE_MS);
}
const pressed = before?.id && document.getElementById(before.id);
if (pressed) {
  if (before.top) document.querySelector(".done")?.classList.add("afloat");
  scrollTo(0, before.top);
  pressed.closest(".scroll")?.scrollTo(...before.inside);
  pressed.focus({ preventScroll: true });
}

function complain(form, message, mayReload) {
  const alert = Object.assign(document.createElement("p"), { className: "notice bad problem" });
  alert.role = "alert";
  alert.append(message);
  if (mayReload) {
    const again = Object.assign(document.createElement("button"), { type: "button" });
    again.append(mayReload);
    again.addEventListener("click", () => location.reload());
    alert.append(" ", again);
  }
  (form.closest(".actions, .row:not(form)") ?? form).after(alert);
  alert.scrollIntoView({ block: "nearest" });
}

function leave(form, button, address) {
  for (const area of areas) if (area.form === form) sessionStorage.removeItem(draftName(area));
  const erases = ["/forget", "/leave"].includes(action(form));
  if (erases) sessionStorage.clear();
  const box = button?.closest(".scroll");
  const inside = [box?.scrollLeft ?? 0, box?.scrollTop ?? 0];
  sessionStorage.setItem("pressed", JSON.stringify({ id: button?.id, top: scrollY, inside }));
  // Back should not lead to a question that has been answered.
  const next = new URL(address, location);
  if (next.pathname + next.search === here()) location.reload();
  else if (erases || next.pathname === location.pathname) location.replace(next);
  else location.assign(next);
}

let isBusy = false;
addEventListener("pageshow", () => (isBusy = false));
document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post" || "opensPage" in form.dataset) return;
  event.preventDefault();
  if (isBusy || button?.ariaDisabled === "true") return;
  isBusy = true;
  form.ariaBusy = "true";
  for (const old of document.querySelectorAll(".problem")) old.remove();
  try {
    const answer = await fetch(button?.getAttribute("formaction") ?? action(form), {
      method: "POST",
      headers: { "Quoth-From": here() },
      body: new URLSearchParams(new FormData(form, button)),
    });
    const outcome = await answer.json();
    if (outcome.go) return leave(form, button, outcome.go);
    complain(form, outcome.message, answer.status === 401 ? "Sign in again" : "Reload");
  } catch {
    complain(form, "quoth is not answering. What you typed is kept: try again when it is running.");
  }
  isBusy = false;
  form.ariaBusy = null;
});
