// Keeps a live page current, and draws a room's charts.
"use strict";

const content = document.getElementById("content");
const offline = document.getElementById("offline");
let shown = null;

function drawCharts() {
  const clock = (seconds) => `${Math.floor(seconds / 3600)}:${String(Math.floor(seconds / 60) % 60).padStart(2, "0")}`;
  const ticks = (low, high, count) => {
    const step = 60 * ([1, 2, 5, 10, 15, 30, 60, 120, 360].find((minutes) => (high - low) / (60 * minutes) < count) ?? 1440);
    return d3.range(Math.ceil(low / step) * step, high + 1, step);
  };
  for (const chart of content.querySelectorAll(".chart")) {
    const [points, y] = [JSON.parse(document.getElementById("points").textContent), chart.dataset.figure];
    const [width, end] = [chart.clientWidth, Math.max(60, d3.max(points, (point) => point.seconds))];
    const at = { x: "seconds", y, z: "series" };
    const colour = (point) => `var(--series-${point.series})`;
    const axis = y === "p_win"
      ? { tickFormat: "%", zero: true, nice: true, ticks: 5 }
      : { tickFormat: clock, inset: 8, ticks: ticks(...d3.extent(points, (point) => point[y]), 7) };
    const plot = Plot.plot({
      width, height: 280, marginLeft: 46, marginRight: 14, marginBottom: 38,
      x: { label: "Race clock", domain: [0, end], ticks: ticks(0, end, width / 60), tickFormat: clock },
      y: { ...axis, label: null, grid: true },
      marks: [
        Plot.line(points, { ...at, stroke: colour, strokeWidth: 2.5, curve: "step-after" }),
        Plot.dot(points, Plot.selectLast({ ...at, r: 4, fill: colour })),
        Plot.tip(points, Plot.pointer({ ...at, title: "tip" })),
      ],
    });
    plot.ariaHidden = "true";
    chart.replaceChildren(plot);
  }
}

async function refresh() {
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(15_000) });
    // A race that has been stored has moved to its page in the report.
    if (reply.redirected) return location.replace(reply.url);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById("content");
    // A fault of the moment leaves the last odds in view, marked as old.
    const isPassing = reply.status >= 429;
    offline.textContent = isPassing ? `This page is out of date. ${page.getElementById("fault")?.textContent ?? ""}` : "";
    if (!isPassing && fresh.innerHTML !== shown) {
      shown = fresh.innerHTML;
      content.replaceChildren(...fresh.childNodes);
      showAges();
      drawCharts();
    }
  } catch {
    offline.textContent = "This page is out of date: the service cannot be reached. It reconnects by itself.";
  }
  offline.hidden = !offline.textContent;
  setTimeout(refresh, 2000);
}

drawCharts();
addEventListener("resize", drawCharts);
setTimeout(refresh, 2000);
