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
  enableCopying(link, document.getElementById("copy"));
}
