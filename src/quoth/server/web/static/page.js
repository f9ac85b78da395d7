// Conveniences only: without this script, every view and action still works.
"use strict";

const root = document.documentElement;
const dark = () =>
  (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";

for (const button of document.querySelectorAll("[data-switch-theme]")) {
  const label = () => (button.textContent = dark() ? "Light" : "Dark");
  button.hidden = false;
  label();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", label);
  button.addEventListener("click", () => {
    root.dataset.theme = dark() ? "light" : "dark";
    document.cookie = `quoth_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
    label();
  });
}

for (const time of document.querySelectorAll("time[datetime]")) {
  time.title = new Date(time.dateTime).toLocaleString();
}

const chosen = document.querySelector(".projects [aria-current]");
if (chosen) {
  const [list, row, at] = [chosen.closest("nav"), chosen.closest("ul"), chosen.getBoundingClientRect()];
  list.scrollTop = at.top - list.getBoundingClientRect().top - list.clientHeight / 2;
  row.scrollLeft = at.left - (row.clientWidth - at.width) / 2;
}

// A key presses the control that shows it. A held key must not approve a whole queue.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === event.key,
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

// An edit box takes the keys as it opens. The `toggle` event comes later, and an `a` could approve.
for (const summary of document.querySelectorAll("details:has(textarea) > summary")) {
  summary.addEventListener("click", (event) => {
    const [details, area] = [summary.parentElement, summary.parentElement.querySelector("textarea")];
    if (details.open || area.closest("details") !== details) return;
    event.preventDefault();
    details.open = true;
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
  });
}

// Search as you type: one request at a time, and then one for whatever was typed meanwhile.
const search = document.querySelector("form[data-live]");
if (search) {
  const results = document.getElementById("results");
  const address = () => `${search.action}?${new URLSearchParams(new FormData(search))}`;
  let busy = false;
  let timer;
  const refresh = async () => {
    if (busy) return;
    busy = true;
    results.ariaBusy = "true";
    const asked = address();
    try {
      const html = await (await fetch(asked)).text();
      const page = new DOMParser().parseFromString(html, "text/html");
      results.replaceChildren(...(page.getElementById("results") ?? page.querySelector("main")).children);
      history.replaceState(null, "", asked);
    } catch {
      results.textContent = "quoth is not answering. Is it still running?";
    }
    busy = false;
    results.ariaBusy = "false";
    if (asked !== address()) refresh();
  };
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 120);
  });
}
