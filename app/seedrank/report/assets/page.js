// What every page does: tells the data's age, and searches a table. Without it, pages show dates and every row.
"use strict";

function showAges() {
  const wording = new Intl.RelativeTimeFormat("en");
  for (const time of document.querySelectorAll("time")) {
    const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
    const unit = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= 2 * size);
    time.title ||= time.textContent;
    time.textContent = unit ? wording.format(-Math.round(seconds / unit[1]), unit[0]) : "just now";
  }
}

// The steps of seedrank.likeness, whose table of letters the page carries.
function likeness(name, letters) {
  const bare = name.replaceAll("\u00b4", "'").normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}]/gu, "");
  const plain = [...bare].map((letter) => letters[letter] ?? letter).join("");
  return plain.trim().replace(/\s+/g, " ").replace(/(\S)#[0-9]{4}$/, "$1");
}

function enableSearch(search) {
  const letters = JSON.parse(search.dataset.letters);
  const everyone = document.getElementById("everyone");
  const rows = [...document.querySelectorAll(".searched tbody tr")].map((row) => ({
    row,
    words: [...row.querySelectorAll("a")].map((link) => likeness(link.textContent, letters)).join("\n"),
  }));
  function filter() {
    const wanted = likeness(search.value, letters);
    // A search reaches unranked racers too, so that everyone can find themselves.
    const rankedOnly = !wanted && everyone?.checked === false;
    for (const { row, words } of rows) {
      row.hidden = !words.includes(wanted) || (rankedOnly && row.classList.contains("unranked"));
    }
    document.getElementById("nothing").hidden = !wanted || rows.some(({ row }) => !row.hidden);
  }
  search.addEventListener("input", filter);
  everyone?.addEventListener("change", filter);
  // Going back restores the fields after scripts have run.
  addEventListener("pageshow", filter);
  filter();
}

showAges();
setInterval(showAges, 60_000);
document.querySelectorAll("#search").forEach(enableSearch);
