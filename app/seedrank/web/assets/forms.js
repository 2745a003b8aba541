// Forms that name racers always have a box to spare, and the address that they make can be copied.
"use strict";

for (const form of document.forms) {
  form.addEventListener("input", () => {
    const boxes = [...form.querySelectorAll("[name=racer]")];
    if (!boxes.length || boxes.some((box) => !box.value)) return;
    boxes.at(-1).after(Object.assign(boxes.at(-1).cloneNode(), { value: "", ariaLabel: `Racer ${boxes.length + 1}` }));
  });
}

const link = document.getElementById("link");
if (link) {
  const address = new URL(link.value, location.href);
  address.search = new URLSearchParams([...address.searchParams].filter(([, value]) => value));
  link.value = address;
  link.addEventListener("focus", () => link.select());
  document.getElementById("copy").addEventListener("click", async ({ target }) => {
    link.select();
    // A site without HTTPS has no clipboard.
    target.textContent = (await navigator.clipboard?.writeText(link.value).then(() => "Copied", () => null)) ?? "Selected: copy it";
  });
}
