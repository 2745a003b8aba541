// Shows the frame that the service allows. Every figure comes worded, and nothing later than the delay ever arrives.
"use strict";

// A browser cuts an address short at a name such as Ann#1234, and would take the delay with it.
const [PATH, ...QUERY] = (location.pathname + location.search + location.hash).replaceAll("#", "%23").split("?");
const SECONDS_UNTIL_STALE = 5;
const NOTHING = { heading: "", mode: "", stake: "", time: "", note: "", lines: [] };
const element = (id) => document.getElementById(id);
const rows = new Map();
let answeredAt = -Infinity;
let fault = "";
let mostRows = 0;
let roomForRows = Infinity;

function showLine(line, place) {
  if (!rows.has(line.number)) {
    const blank = document.querySelector("template").content.firstChild.cloneNode(true);
    rows.set(line.number, element("lines").appendChild(blank));
  }
  const row = rows.get(line.number);
  const [, name, time, chance, newcomer] = row.children;
  [name.textContent, time.textContent, chance.textContent] = [line.name, line.time, line.chance];
  newcomer.textContent = line.newcomer ? "newcomer" : "";
  row.className = `line ${line.status}`;
  row.style.setProperty("--row", place);
  row.style.setProperty("--share", line.share);
}

function show(frame) {
  for (const part of ["heading", "mode", "stake", "time", "note"]) element(part).textContent = frame[part];
  document.querySelector("header").hidden = !frame.heading;
  for (const [number, row] of rows) {
    if (frame.lines.some((line) => line.number === number)) continue;
    row.remove();
    rows.delete(number);
  }
  frame.lines.forEach(showLine);
  mostRows = Math.max(mostRows, rows.size);
  element("series").hidden = !frame.series;
  element("match").textContent = frame.series?.match ?? "";
  element("score").hidden = !frame.series?.cells.length;
  [...element("score").children].forEach((cell, n) => (cell.textContent = frame.series?.cells[n] ?? ""));
  warn(frame.stale ? "Out of date: racetime.gg is not answering." : "");
}

function warn(message) {
  element("stale").textContent = message;
  element("panel").classList.toggle("stale", Boolean(message));
  element("panel").hidden = !message && !element("heading").textContent;
  fit();
}

// Rows give way to everything else. The next request asks for as many as fit, so that the service chooses which.
function fit() {
  const height = (node) => node.getBoundingClientRect().height;
  if (rows.size) {
    const free = innerHeight - 2 * parseFloat(getComputedStyle(document.body).paddingTop);
    const others = height(element("panel")) - height(element("lines"));
    roomForRows = Math.max(1, Math.floor((free - others) / height(element("lines").firstChild)));
  }
  element("lines").style.setProperty("--count", Math.min(rows.size, roomForRows));
}

async function ask() {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 20_000);
  const query = new URLSearchParams(QUERY.join("?"));
  if (roomForRows < mostRows) query.set("top", roomForRows);
  try {
    const reply = await fetch(`${PATH.replace("/overlay/", "/frames/")}?${query}`, { signal: patience.signal });
    const answer = await reply.json();
    fault = answer.error ?? "";
    if (!fault) {
      answeredAt = performance.now();
      show(answer);
    } else if (reply.status < 429) {
      // What is refused, such as a racer who has been hidden, must not stay on screen.
      answeredAt = -Infinity;
      show(NOTHING);
    }
  } catch {
    fault = "Reconnecting.";
  }
  clearTimeout(timer);
  warnIfLate();
  setTimeout(ask, 1000);
}

function warnIfLate() {
  if (performance.now() > answeredAt + 1000 * SECONDS_UNTIL_STALE) warn(rows.size ? `Out of date. ${fault}` : fault);
}

setInterval(warnIfLate, 500);
ask();
