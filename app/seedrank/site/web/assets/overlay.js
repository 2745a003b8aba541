// Shows the frame that the service allows. Every figure comes worded, and nothing later than the delay ever arrives.
"use strict";

const SOURCE = location.pathname.replace("/overlay/", "/frames/") + location.search;
const SECONDS_UNTIL_STALE = 5;
const element = (id) => document.getElementById(id);
const rows = new Map();
let answeredAt = -Infinity;
let fault = "";

function showLine(line, place) {
  if (!rows.has(line.number)) {
    const blank = document.querySelector("template").content.firstChild.cloneNode(true);
    rows.set(line.number, element("lines").appendChild(blank));
  }
  const row = rows.get(line.number);
  const [, name, time, chance] = row.children;
  [name.textContent, time.textContent, chance.textContent] = [line.name, line.time, line.chance];
  row.className = `line ${line.status}`;
  row.style.setProperty("--row", place);
  row.style.setProperty("--share", line.share);
}

function show(frame) {
  for (const part of ["heading", "stake", "time", "note"]) element(part).textContent = frame[part];
  for (const [number, row] of rows) {
    if (frame.lines.some((line) => line.number === number)) continue;
    row.remove();
    rows.delete(number);
  }
  frame.lines.forEach(showLine);
  element("lines").style.setProperty("--count", frame.lines.length);
  warn(frame.stale ? "Out of date: racetime.gg is not answering." : "");
}

function warn(message) {
  element("stale").textContent = message;
  element("panel").classList.toggle("stale", Boolean(message));
  element("panel").hidden = false;
}

async function ask() {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 15_000);
  try {
    const reply = await fetch(SOURCE, { signal: patience.signal });
    const answer = await reply.json();
    fault = answer.error ?? "";
    if (!fault) answeredAt = performance.now();
    if (!fault) show(answer);
    // What is gone, such as a racer who has been hidden, must not stay on screen.
    else if (reply.status === 404) show({ heading: "", stake: "", time: "", note: "", lines: [] });
  } catch {
    fault = "Reconnecting.";
  }
  clearTimeout(timer);
  if (fault && !rows.size) warn(fault);
  setTimeout(ask, 1000);
}

setInterval(() => {
  if (rows.size && performance.now() > answeredAt + 1000 * SECONDS_UNTIL_STALE) warn(`Out of date. ${fault}`);
}, 500);
ask();
