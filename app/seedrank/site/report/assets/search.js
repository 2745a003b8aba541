// Searches a page's table. The search is kept in the address, so that going back finds it again.
"use strict";

const search = document.getElementById("search");
const everything = document.getElementById("everything");
const unrated = document.getElementById("unrated");
const entrants = JSON.parse(document.getElementById("entrants")?.textContent ?? "[]").map(likeness);
const rows = [...document.querySelectorAll(".searched tbody tr")].map((row) => ({ row }));
let unratedRows;

function wordsOf(row) {
  const shown = [...row.querySelectorAll("a, .when")].map((part) => likeness(part.textContent));
  return [...shown, ...(row.dataset.entrants?.match(/\d+/g) ?? []).map((number) => entrants[number])].join("\n");
}

// A room's address stands for the race's name, whatever page of the room it leads to.
function wantedWords() {
  const room = search.value.match(/(?:\/\/[^/\s]+|racetime\.gg)\/([\w-]+\/[\w-]+)/i);
  return likeness(room?.[1] ?? search.value).split(" ").filter(Boolean);
}

// The script with the leaderboard's later rows, and the racers who have none, calls this.
function addRacers(laterRows, racers) {
  const later = made("template", { innerHTML: laterRows }).content;
  for (const link of later.querySelectorAll("a")) link.setAttribute("href", unrated.dataset.home + link.getAttribute("href"));
  rows.push(...[...later.children].map((row) => ({ row })));
  document.querySelector(".searched tbody").append(later);
  unratedRows = racers.map(([name, page, why]) => ({
    words: likeness(name),
    row: made(
      "li", {},
      made("a", { href: unrated.dataset.home + page }, made("bdi", {}, name)),
      made("small", { className: "under" }, why),
    ),
  }));
  filter();
}

function filter() {
  const wanted = wantedWords();
  const matches = (each) => wanted.every((word) => (each.words ??= wordsOf(each.row)).includes(word));
  // A search reaches every row, so that everyone can find themselves.
  const mainOnly = !wanted.length && everything?.checked === false;
  for (const each of rows) each.row.hidden = !matches(each) || (mainOnly && each.row.classList.contains("aside"));
  if (unrated && (wanted.length || everything?.checked) && unratedRows === undefined) {
    unratedRows = null;
    load(`${unrated.dataset.home}more-racers.js`).addEventListener("error", () => addRacers("", []));
  }
  const others = wanted.length ? (unratedRows ?? []).filter(matches) : [];
  unrated?.replaceChildren(...others.slice(0, 50).map(({ row }) => row));
  const found = others.length > 0 || rows.some(({ row }) => !row.hidden);
  document.getElementById("nothing").hidden = !wanted.length || found || unratedRows === null;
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
