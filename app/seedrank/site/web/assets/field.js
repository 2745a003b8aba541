// The match page of the website. The odds and the address follow the form, and odds that it no longer asks for are hidden.
"use strict";

const form = document.querySelector(".field");
const card = document.getElementById("card");
const racers = JSON.parse(document.getElementById("choices").textContent);
const pickers = new Map();
let asked = queryOf((field) => (field.type === "checkbox" ? field.defaultChecked && field.value : defaultOf(field)));

function defaultOf(field) {
  return field.defaultValue ?? field.querySelector("[selected]").value;
}

function queryOf(valueOf) {
  const fields = [...form.querySelectorAll("[name]")].map((field) => [field.name, valueOf(field)]);
  return `?${new URLSearchParams(fields.filter(([, value]) => value)).toString() || "racer="}`;
}

function addPicker(box) {
  pickers.set(box, makePicker(box, racers, update, true));
  pickers.get(box).start({ name: box === document.activeElement ? box.defaultValue : box.value });
}

function addSpareBox() {
  const last = [...pickers.keys()].at(-1);
  if (!last.value) return;
  const spare = last.parentElement.cloneNode(true);
  const [box, list] = spare.children;
  const number = pickers.size + 1;
  Object.assign(box, { id: `racer-${number}`, value: "", ariaLabel: `Racer ${number}` });
  Object.assign(list, { id: `${box.id}-choices`, innerHTML: "" });
  box.setAttribute("aria-controls", list.id);
  last.parentElement.after(spare);
  addPicker(box);
}

function enableLink() {
  const link = document.getElementById("link");
  if (!link) return;
  link.value = new URL(link.value, location.href);
  enableCopying(link, document.getElementById("copy"));
}

async function update() {
  addSpareBox();
  const query = queryOf((field) => (field.type !== "checkbox" || field.checked) && field.value.trim());
  if (query === asked) return;
  asked = query;
  history.replaceState(null, "", query);
  card.ariaBusy = "true";
  const text = await fetch(query).then((reply) => reply.text()).catch(() => "");
  if (query !== asked) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = page.getElementById("card");
  const fault = page.getElementById("fault")?.textContent ?? "The odds could not be loaded. Press Forecast to try again.";
  card.replaceChildren(...(fresh?.childNodes ?? [made("p", { className: "empty caution", role: "alert" }, fault)]));
  if (fresh) document.title = page.title;
  else asked = null;
  // The style sheet hides the odds while the menu is not on its default, which is the mode that they are for.
  for (const option of form.querySelectorAll("option")) option.defaultSelected = option.selected;
  card.ariaBusy = "false";
  enableLink();
}

// The report's links name a pair after the #, which the service never sees.
function followPair() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const keys = [wanted.get("a"), wanted.get("b")];
  if (!keys.some(Boolean)) return;
  const other = racers.find(({ key }) => !keys.includes(key));
  const pair = keys.map((key) => (key ? racers.find((racer) => racer.key === key) ?? { name: key } : other));
  [...pickers.values()].forEach((picker, number) => picker.show(pair[number]));
}

function swap() {
  const [first, second] = pickers.keys();
  const names = [second.value, first.value];
  [first, second].forEach((box, number) => pickers.get(box).show({ name: names[number] }));
  update();
}

form.querySelectorAll("[name=racer]").forEach(addPicker);
form.addEventListener("input", ({ target }) => (pickers.has(target) ? addSpareBox() : update()));
form.addEventListener("submit", (event) => (event.preventDefault(), update()));
addEventListener("hashchange", () => (followPair(), update()));
document.getElementById("swap").addEventListener("click", swap);
document.getElementById("swap").disabled = false;
enableLink();
followPair();
update();
