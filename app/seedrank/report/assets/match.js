// The match picker. The pair is kept in the address, so that a match can be shared.
"use strict";

const element = (id) => document.getElementById(id);
const grids = JSON.parse(element("grids").textContent);

function warn(message) {
  element("warning").textContent = message;
  element("warning").hidden = !message;
}

function showChance(label, bar, wording) {
  if (element(label)) element(label).textContent = wording;
  element(bar).style.flex = Number(wording.replace(/\D/g, ""));
}

function showSide(side, own, other) {
  showChance(`${side}-wins`, `${side}-share`, grids.wordings[grids.beats[own][other]]);
  const facts = element(`racer-${grids.keys[own]}`).content.cloneNode(true);
  for (const cell of facts.querySelectorAll("[data-grid]")) {
    cell.textContent = grids.wordings[grids[cell.dataset.grid][own][other]];
  }
  facts.querySelector(".record").textContent = grids.wins[own][other];
  element(`${side}-side`).replaceChildren(facts);
}

function showMatch() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const a = asked.get("a") ?? grids.keys.find((key) => key !== asked.get("b"));
  const b = asked.get("b") ?? grids.keys.find((key) => key !== a);
  element("a").value = a;
  element("b").value = b;
  const [i, j] = [a, b].map((key) => grids.keys.indexOf(key));
  element("card").hidden = i < 0 || j < 0 || i === j;
  if (i < 0 || j < 0) return warn("A racer in this link has no odds here any more. Pick another.");
  if (i === j) return warn("Pick two different racers.");
  warn(grids.restsOnPrior[i].includes(j) ? "No chain of shared races links these two, so the odds are a guess." : "");
  showSide("a", i, j);
  showSide("b", j, i);
  showChance("neither", "neither-share", grids.wordings[grids.bothForfeit[i][j]]);
  element("link").value = new URL(`#${new URLSearchParams({ a, b })}`, location.href);
}

for (const side of ["a", "b"]) {
  element(side).addEventListener("change", () => {
    history.replaceState(null, "", `#${new URLSearchParams({ a: element("a").value, b: element("b").value })}`);
    showMatch();
  });
}
element("link").addEventListener("focus", (event) => event.target.select());
addEventListener("hashchange", showMatch);
showMatch();
