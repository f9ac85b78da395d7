// Conveniences for Home, Sessions and Why.

// `j` and `k` walk through a view's sessions, prompts, files or lines.
let last = null;
document.addEventListener("focusin", (event) => (last = event.target.closest("[data-step]") ?? last));
document.addEventListener("keydown", (event) => {
  const steps = [...document.querySelectorAll("[data-step]")];
  const move = { j: 1, k: -1 }[event.key];
  if (!move || !steps.length || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return;
  steps[last ? steps.indexOf(last) + move : 0]?.focus();
});

for (const button of document.querySelectorAll("[data-copy]")) {
  const text = document.getElementById(button.dataset.copy);
  const said = document.getElementById("copied");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      said.textContent = "Copied. Paste it into any agent.";
    } catch {
      // A server that is reached over plain HTTP is given no clipboard.
      text.closest("details").open = true;
      getSelection().selectAllChildren(text);
      said.textContent = "The browser did not allow that. It is selected below, for you to copy.";
    }
  });
}

// Where git is slow, a file's lines come first, and what led to them is fetched afterwards.
const waiting = document.querySelector("[data-waiting]");
if (waiting) {
  const link = waiting.firstElementChild;
  waiting.textContent = "Finding what led to these lines…";
  document.querySelector(".wanted")?.scrollIntoView({ block: "nearest" });
  const html = await fetch(link.href).then((answer) => answer.text()).catch(() => "");
  const whole = new DOMParser().parseFromString(html, "text/html").querySelector(".blame");
  if (whole) document.querySelector(".blame").replaceWith(whole);
  else waiting.replaceChildren("That could not be loaded. ", link);
}

// Choosing a line of code lights up all that came with it, and brings its conversation alongside.
const sources = document.querySelector(".sources");
if (sources) {
  const choose = (id) => {
    for (const one of document.querySelectorAll(".run, .source")) {
      one.classList.toggle("chosen", id === (one.dataset.source ?? one.id));
    }
  };
  const bring = (run) => {
    choose(run.dataset.source);
    sources.scrollTop = document.getElementById(run.dataset.source).offsetTop;
  };
  for (const run of document.querySelectorAll(".run[data-source]")) {
    run.addEventListener("focusin", () => bring(run));
    run.addEventListener("click", (event) => {
      if (!getSelection().isCollapsed) return;
      event.preventDefault();
      bring(run);
      const source = document.getElementById(run.dataset.source);
      (source.querySelector("[data-exchange]") ?? source).focus({ preventScroll: true });
    });
  }
  for (const source of sources.querySelectorAll(".source")) {
    for (const type of ["focusin", "click"]) source.addEventListener(type, () => choose(source.id));
  }
  const wanted = document.querySelector(".run[data-source]:has(.wanted)");
  if (wanted) bring(wanted);
  wanted?.querySelector(".wanted").scrollIntoView({ block: "nearest" });
}
