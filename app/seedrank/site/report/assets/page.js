// Holds what every page does or shares. Without scripts, pages show dates and every row.
//
// On a slow phone a page is used before its scripts arrive. Each script therefore starts from what its inputs already
// hold, and a button that needs a script comes disabled.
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

const plainLetters = JSON.parse(document.getElementById("letters")?.textContent ?? "{}");

// These two take the steps of seedrank.core.likeness, whose table of letters the page carries.
function spelling(name) {
  const bare = name.replaceAll("\u00b4", "'").normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}]/gu, "");
  const plain = [...bare].map((letter) => plainLetters[letter] ?? letter).join("");
  return plain.trim().replace(/\s+/g, " ");
}

function likeness(name) {
  return spelling(name).replace(/(\S)#[0-9]{4}$/, "$1");
}

// Both are spellings. A name without namesakes is shown without its #1234, so any digits typed after it may be right.
function holds(shown, typed) {
  return shown.includes(typed) || shown === typed.replace(/(\S)#[0-9]{0,4}$/, "$1");
}

function made(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Data comes as scripts, since a page that is opened from disk may not fetch.
function load(src) {
  return document.head.appendChild(made("script", { src }));
}

function enableCopying(link, button) {
  link.addEventListener("focus", () => link.select());
  if (link === document.activeElement) link.select();
  button.addEventListener("click", async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      button.textContent = "Copied";
    } catch {
      // A site without HTTPS has no clipboard.
      button.textContent = "Selected: copy it";
    }
  });
  button.disabled = false;
}

function enableMenu(menu) {
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !menu.open) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
}

// Live and Overlay are the same for every league, so links to them take this page's league along.
function keepLeague({ target }) {
  const link = target.closest?.('main a:is([href^="/live"], [href^="/overlay?"], [href="/overlay"])');
  const league = document.querySelector(".leagues")?.dataset.league;
  if (!link || !league || new URL(link.href).searchParams.has("league")) return;
  link.search += `${link.search && "&"}${new URLSearchParams({ league })}`;
}

for (const type of ["pointerdown", "click"]) addEventListener(type, keepLeague);
showAges();
setInterval(showAges, 60_000);
document.querySelectorAll(".top details").forEach(enableMenu);
