// Forms that name racers always have a box to spare, and the address that they make can be copied.
"use strict";

function addSpareBox(form) {
  const boxes = [...form.querySelectorAll("[name=racer]")];
  if (!boxes.length || boxes.some((box) => !box.value)) return;
  boxes.at(-1).after(Object.assign(boxes.at(-1).cloneNode(), { value: "", ariaLabel: `Racer ${boxes.length + 1}` }));
}

for (const form of document.forms) {
  form.addEventListener("input", () => addSpareBox(form));
  // The boxes may have been filled before this script ran, and a browser restores values with no input event.
  addEventListener("pageshow", () => addSpareBox(form));
  addSpareBox(form);
}

const link = document.getElementById("link");
if (link) {
  const address = new URL(link.value, location.href);
  address.search = new URLSearchParams([...address.searchParams].filter(([, value]) => value));
  link.value = address;
  link.addEventListener("focus", () => link.select());
  if (link === document.activeElement) link.select();
  // The page comes with this button disabled, since a click before now would be lost.
  const copy = Object.assign(document.getElementById("copy"), { disabled: false });
  copy.addEventListener("click", async ({ target }) => {
    link.select();
    // A site without HTTPS has no clipboard.
    target.textContent = (await navigator.clipboard?.writeText(link.value).then(() => "Copied", () => null)) ?? "Selected: copy it";
  });
}
