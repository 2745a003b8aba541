// Searches a page's table. The search is kept in the address, so that going back finds it again.
"use strict";

const search = document.getElementById("search");
const everything = document.getElementById("everything");
const unrated = document.getElementById("unrated");
const entrants = JSON.parse(document.getElementById("entrants")?.textContent ?? "[]").map(spelling);
const rows = [...document.querySelectorAll(".searched tbody tr")].map((row) => ({ row }));
let unratedRows;

// Hyphens and slashes part the words of a race's name, so that "calm ridley" is a phrase of smr/calm-ridley-1234.
function spaced(text) {
  return text.replace(/[-_/ ]+/g, " ");
}

function factsOf(row) {
  const shown = [...row.querySelectorAll("a, .when")].map((part) => spelling(part.textContent));
  return [...shown, ...(row.dataset.entrants?.match(/\d+/g) ?? []).map((number) => entrants[number])].map(spaced);
}

// A room's address stands for the race's name, whatever page of the room it leads to.
function wantedPhrase() {
  const room = search.value.match(/(?:\/\/[^/\s]+|racetime\.gg)\/([\w-]+\/[\w-]+)/i);
  return spelling(room?.[1] ?? search.value);
}

// A phrase is looked for as a whole, and failing that word by word. A small number stays with the word before it.
function matching(candidates, phrase) {
  const [whole, words] = [[phrase], phrase.split(/ (?!#?\d{1,3}(?: |$))/)].map((terms) => terms.map(spaced));
  // "Night 1" leaves out Night 12, unless there is no Night 1.
  const runsOn = (fact, term) => /\d$/.test(term) && fact.includes(term) && /^\d/.test(fact.split(term).at(-1));
  const holdsWholeNumber = (fact, term) => holds(fact, term) && !runsOn(fact, term);
  for (const [terms, test] of [[whole, holdsWholeNumber], [whole, holds], [words, holdsWholeNumber], [words, holds]]) {
    const found = candidates.filter((each) => terms.every((term) => (each.facts ??= factsOf(each.row)).some((fact) => test(fact, term))));
    if (found.length) return found;
  }
  return [];
}

// The script with the leaderboard's later rows, and the racers who have none, calls this.
function addRacers(laterRows, racers) {
  const later = made("template", { innerHTML: laterRows }).content;
  for (const link of later.querySelectorAll("a")) link.setAttribute("href", unrated.dataset.home + link.getAttribute("href"));
  rows.push(...[...later.children].map((row) => ({ row })));
  document.querySelector(".searched tbody").append(later);
  unratedRows = racers.map(([name, page, why]) => ({
    facts: [spaced(spelling(name))],
    row: made(
      "li", {},
      made("a", { href: unrated.dataset.home + page }, made("bdi", {}, name)),
      made("small", { className: "under" }, why),
    ),
  }));
  filter();
}

function filter() {
  const wanted = wantedPhrase();
  // A search reaches every row, so that everyone can find themselves.
  const isListed = ({ row }) => everything?.checked !== false || !row.classList.contains("aside");
  const shown = new Set(wanted ? matching([...rows, ...(unratedRows ?? [])], wanted) : rows.filter(isListed));
  for (const each of rows) each.row.hidden = !shown.has(each);
  if (unrated && (wanted || everything?.checked) && unratedRows === undefined) {
    unratedRows = null;
    load(`${unrated.dataset.home}more-racers.js`).addEventListener("error", () => addRacers("", []));
  }
  unrated?.replaceChildren(...(unratedRows ?? []).filter((each) => shown.has(each)).slice(0, 50).map(({ row }) => row));
  document.getElementById("nothing").hidden = !wanted || shown.size > 0 || unratedRows === null;
}

function remember() {
  const state = new URLSearchParams(search.value ? { q: search.value } : {});
  if (everything && everything.checked !== everything.defaultChecked) state.set("all", Number(everything.checked));
  history.replaceState(null, "", `#${state}`);
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  search.value = state.get("q") ?? "";
  if (everything) everything.checked = state.has("all") ? state.get("all") === "1" : everything.defaultChecked;
  filter();
}

// What was typed, ticked or restored by the browser before this script ran is newer than the address.
function start() {
  const [typed, toggled] = [search.value, everything && everything.checked !== everything.defaultChecked];
  const state = new URLSearchParams(location.hash.slice(1));
  if (typed) state.set("q", typed);
  if (toggled) state.set("all", Number(everything.checked));
  if (typed || toggled) history.replaceState(null, "", `#${state}`);
  recall();
}

for (const listener of [filter, remember]) {
  search.addEventListener("input", listener);
  everything?.addEventListener("change", listener);
}
addEventListener("hashchange", recall);
addEventListener("pageshow", recall);
start();
