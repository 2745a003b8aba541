// The match page. The pair is kept in the address, so that a match can be shared. Every figure comes worded.
"use strict";

const element = (id) => document.getElementById(id);
const racers = JSON.parse(element("choices").textContent);
const sides = new Map();
const asked = new Set();

// Each racer's script calls this. It may arrive while a name is being typed, so it leaves the pickers alone.
function addSide(key, side) {
  sides.set(key, side);
  showCard();
}

function warn(message) {
  element("warning").textContent = message;
  element("warning").hidden = !message;
}

function pair(wanted = new URLSearchParams(location.hash.slice(1))) {
  const a = wanted.get("a") ?? racers.find(({ key }) => key !== wanted.get("b")).key;
  return { a, b: wanted.get("b") ?? racers.find(({ key }) => key !== a).key };
}

function pairedRacers() {
  return Object.values(pair()).map((key) => racers.find((racer) => racer.key === key));
}

function remember(keys) {
  history.replaceState(null, "", `#${new URLSearchParams(keys)}`);
}

function setPair(keys) {
  remember(keys);
  showMatch();
}

function showChance(label, bar, wording) {
  if (element(label)) element(label).textContent = wording;
  element(bar).style.flex = Number(wording.replace(/\D/g, ""));
}

function showSide(letter, racer, opponent) {
  const side = sides.get(racer.key);
  const against = Object.fromEntries(Object.entries(side.against).map(([name, each]) => [name, each[racers.indexOf(opponent)]]));
  const tone = (result) => (result.startsWith("1/") ? "won" : result.startsWith("D") ? "out" : "");
  const figures = {
    ...side,
    ...against,
    name: made("a", { href: `racers/${racer.key}.html` }, made("bdi", {}, racer.name)),
    standing: racer.standing,
    range: against.seconds_q05 === "-" ? "-" : `${against.seconds_q05} to ${against.seconds_q95}`,
    form: made("span", { className: "form" }, ...side.form.map((result) => made("b", { className: tone(result) }, result))),
  };
  for (const row of document.querySelectorAll("[data-figure]")) {
    row.querySelector(`.${letter}`).replaceChildren(figures[row.dataset.figure]);
  }
  showChance(`${letter}-wins`, `${letter}-share`, against.p_beats);
  showChance("neither", "neither-share", against.p_both_forfeit);
}

function fault(a, b) {
  if (!a || !b) return "A racer in this link has no odds here any more. Pick another.";
  if (a === b) return "Pick two different racers.";
  const isOld = ({ key }) => sides.has(key) && sides.get(key)?.order !== element("choices").dataset.order;
  return [a, b].some(isOld) ? "These odds could not be loaded, or have been updated. Reload the page." : "";
}

function showMatch() {
  const [a, b] = pairedRacers();
  pickers.a.show(a);
  pickers.b.show(b);
  showCard();
}

function showCard() {
  const [a, b] = pairedRacers();
  warn(fault(a, b));
  if (fault(a, b)) return void (element("card").hidden = true);
  for (const { key } of [a, b].filter(({ key }) => !asked.has(key))) {
    asked.add(key);
    load(`matches/${key}.js?${element("choices").dataset.order}`).addEventListener("error", () => addSide(key, null));
  }
  element("link").value = new URL(`#${new URLSearchParams(pair())}`, location.href);
  element("copy").textContent = "Copy link";
  element("card").ariaBusy = String(!sides.has(a.key) || !sides.has(b.key));
  if (element("card").ariaBusy === "true") return;
  if (sides.get(a.key).component !== sides.get(b.key).component) {
    warn("These two have not finished the same seed, and no other racers' finishes link them, so the odds are rough.");
  }
  showSide("a", a, b);
  showSide("b", b, a);
  element("card").hidden = false;
}

function start() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const typed = Object.entries(pickers).filter(([, picker]) => picker.typedEarly);
  for (const [letter, picker] of typed) wanted.set(letter, picker.typedEarly.key);
  if (typed.length) remember(pair(wanted));
  const [a, b] = pairedRacers();
  pickers.a.start(a);
  pickers.b.start(b);
  // The page comes with this button disabled, since a click before now would be lost.
  element("swap").disabled = false;
  showCard();
}

const pickerOf = (letter) => makePicker(element(letter), racers, ({ key }) => setPair({ ...pair(), [letter]: key }));
const pickers = { a: pickerOf("a"), b: pickerOf("b") };
element("swap").addEventListener("click", () => setPair({ a: pair().b, b: pair().a }));
enableCopying(element("link"), element("copy"));
addEventListener("hashchange", showMatch);
start();
