// Keeps an overlay's address in step with its form. The service reads the form, so that a delay is read in one place.
"use strict";

const [form, link, copy, advice, preview] = ["builder", "link", "copy", "advice", "preview"].map((id) => document.getElementById(id));
const REMEMBERED = ["delay", "top", "corner"];
let asking = null;
let previewTimer = null;

function addSpareBox() {
  const boxes = [...form.querySelectorAll("[name=racer]")];
  if (!boxes.length || boxes.some((box) => !box.value)) return;
  boxes.at(-1).after(Object.assign(boxes.at(-1).cloneNode(), { value: "", ariaLabel: `Racer ${boxes.length + 1}` }));
}

// A browser may deny a page its storage, as within OBS.
function withStorage(use) {
  try {
    for (const name of REMEMBERED) use(form.elements[name], `overlay ${name}`);
  } catch {}
}

function showPreview(address) {
  preview.hidden = !address;
  // Setting `src` would add each address to the browser's history.
  preview.contentWindow.location.replace(address || "about:blank");
}

async function update() {
  addSpareBox();
  withStorage((box, key) => localStorage.setItem(key, box.value));
  // An address from before this keystroke must not be copied.
  [link.value, copy.disabled, copy.textContent] = ["", true, "Copy link"];
  clearTimeout(previewTimer);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    const reply = await fetch(`/overlay?${new URLSearchParams(new FormData(form))}`, { signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const path = page.getElementById("link").value;
    advice.replaceChildren(...page.getElementById("advice").childNodes);
    [link.value, copy.disabled] = [path && new URL(path, location.href), !path];
    previewTimer = setTimeout(showPreview, 400, link.value);
  } catch {
    if (signal.aborted) return;
    advice.replaceChildren(made("p", { className: "note caution" }, "The service is not answering. Trying again."));
    previewTimer = setTimeout(update, 2000);
  }
}

form.addEventListener("input", (event) => {
  if (event.target.name !== "league") return update();
  // Another league has other racers, events and modes to offer.
  for (const name of ["event", "mode"]) form.elements[name]?.remove();
  form.submit();
});
advice.addEventListener("click", (event) => {
  if (!event.target.value) return;
  form.elements.room.value = event.target.value;
  update();
});
withStorage((box, key) => {
  const isUntouched = box.name === "corner" ? !box.selectedIndex : !box.value;
  if (isUntouched && !new URLSearchParams(location.search).has(box.name)) box.value = localStorage.getItem(key) ?? box.value;
});
document.getElementById("make").hidden = true;
enableCopying(link, copy);
update();
// A browser restores values with no input event.
addEventListener("pageshow", update);
