// Conveniences. Every page works without them.
"use strict";

const REFRESH_MILLISECONDS = 2000;

function focusSearchOnSlash(box) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), select");
    if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}

function countTicks(form) {
  const every = form.querySelector("#every");
  const button = form.querySelector("#zip");
  const boxes = [...form.querySelectorAll("[name=id]")];
  const show = () => {
    const count = boxes.filter((box) => box.checked).length;
    every.checked = count === boxes.length;
    every.indeterminate = count > 0 && !every.checked;
    button.disabled = !count;
    button.textContent = `Download ${count || "ticked"} as zip`;
  };
  every.hidden = false;
  every.addEventListener("change", () => boxes.forEach((box) => (box.checked = every.checked)));
  form.addEventListener("change", show);
  addEventListener("pageshow", show);
}

function copyOnClick(button) {
  button.hidden = false;
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // navigator.clipboard exists only under https, which a home network seldom has.
    if (document.execCommand("copy")) button.textContent = "Copied";
    button.focus();
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

// Replaces the parts that have changed, and leaves the keyboard's focus where it was.
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) return location.reload(); // The catalog has filled, or the session has ended.
    if (part.isEqualNode(fresh)) continue;
    const focused = [...part.querySelectorAll("a, button")].indexOf(document.activeElement);
    part.replaceWith(fresh);
    fresh.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
  }
}

async function keepLive() {
  const note = document.getElementById("liveness") ?? {};
  let [text, took] = ["Updates by itself.", 0];
  for (;;) {
    if (note.textContent !== text) note.textContent = text;
    await new Promise((wake) => setTimeout(wake, REFRESH_MILLISECONDS + 10 * took)); // A busy server is asked less.
    if (document.hidden) continue;
    const began = performance.now();
    text = await refresh().then(
      () => "Updates by itself.",
      () => "newsreel does not answer. These are the last figures.",
    );
    took = Math.min(performance.now() - began, 3000);
  }
}

document.querySelectorAll("[type=search]").forEach(focusSearchOnSlash);
document.querySelectorAll("#results").forEach(countTicks);
document.querySelectorAll("[data-copy]").forEach(copyOnClick);
if (document.querySelector("[data-live]")) keepLive();
