// Draws each .chart from the values inside it, with Observable Plot. Colours are the style sheet's, so both themes work.
"use strict";

const ACCENT = "var(--accent)";
const colour = (row) => `var(--series-${(row.series ?? 0) % 8})`;
const GUIDE = { stroke: "var(--muted)", strokeDasharray: "3 3" };
const change = (value) => (Math.abs(value) < 1e-9 ? "0%" : d3.format("+.1~%")(value));
const AXES = {
  change: { tickFormat: change },
  share: { tickFormat: d3.format(".1~%"), zero: true },
  skill: { tickFormat: (skill) => d3.format("+.0%")(-Math.expm1(-skill)) },
  count: { tickFormat: (value) => (Number.isInteger(value) ? d3.format(",")(value) : "") },
  date: { type: "utc" },
  clock: { tickFormat: (seconds) => `${Math.floor(seconds / 3600)}:${d3.format("02")(Math.floor(seconds / 60) % 60)}` },
};

function tips(rows, position) {
  return Plot.tip(rows.filter((row) => row.tip), Plot.pointer({ ...position, title: "tip" }));
}

function clockTicks(low, high, width) {
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 360].find((step) => (high - low) / (60 * step) < width / 60) ?? 1440;
  return d3.range(Math.ceil(low / (60 * minutes)) * 60 * minutes, high, 60 * minutes);
}

const KINDS = {
  // Lines in their bands, and dots.
  curve({ x, y, label, lines, dots, xLabel = null, ticks = null }, width) {
    const at = { x: "x", y: "value", z: (row) => row.series ?? 0 };
    const ends = d3.rollup(lines, (line) => line.at(-1), (row) => row.series).values();
    return {
      x: { ...AXES[x], label: xLabel, ticks: width / 90, inset: 6, ...(ticks && { tickFormat: (place) => ticks[place] ?? "" }) },
      y: { ...AXES[y], label, grid: true, nice: true, ticks: 6 },
      marks: [
        Plot.areaY(lines, { x: "x", z: at.z, y1: "low", y2: "high", fill: colour, fillOpacity: 0.18 }),
        y === "change" ? Plot.ruleY([0], GUIDE) : null,
        Plot.dot(dots, { ...at, r: dots.length > 400 ? 2 : 3, fill: lines.length ? "var(--muted)" : ACCENT, fillOpacity: 0.6 }),
        Plot.line(lines, { ...at, stroke: colour, strokeWidth: 2.5 }),
        Plot.dot([...ends], { ...at, r: 4, fill: colour }),
        tips([...dots, ...lines], at),
      ],
    };
  },

  // A named row for each value and its interval. Rows go by their place, since names may repeat.
  intervals({ x, label, rows, mark = null }, width) {
    const place = { y: (_, index) => index };
    const longest = Math.min(d3.max(rows, (row) => row.name.length), Math.floor(width / 17));
    const shortened = (name) => (name.length > longest ? `${[...name].slice(0, longest - 1).join("")}…` : name);
    return {
      height: 48 + 28 * rows.length,
      marginTop: 4,
      marginLeft: 18 + 7 * longest,
      x: { ...AXES[x], label, grid: true, nice: true, ticks: width / 100 },
      y: { type: "point", label: null, tickSize: 0, tickFormat: (index) => shortened(rows[index].name) },
      marks: [
        mark === null ? null : Plot.ruleX([mark], GUIDE),
        Plot.ruleY(rows, { ...place, x1: "low", x2: "high", stroke: "var(--inner)", strokeWidth: 7, strokeLinecap: "round" }),
        Plot.dot(rows, { ...place, x: "value", r: 4.5, fill: ACCENT }),
        Plot.dot(rows, { ...place, x: (row) => row.against, symbol: "diamond", r: 3.5, fill: "var(--second)" }),
      ],
    };
  },

  // Forecast chances against how often they came true.
  calibration({ dots }) {
    const at = { x: "x", y: "value", z: (row) => row.series ?? 0 };
    const domain = d3.nice(...d3.extent(dots.flatMap((dot) => [dot.x, dot.value])), 5);
    const axis = { tickFormat: AXES.share.tickFormat, domain, grid: true, ticks: 5 };
    return {
      height: 320,
      x: { ...axis, label: "Forecast" },
      y: { ...axis, label: "Happened" },
      r: { range: [2, 9] },
      marks: [
        Plot.line(domain.map((end) => [end, end]), GUIDE),
        Plot.line(dots, { ...at, stroke: colour, strokeOpacity: 0.5 }),
        Plot.dot(dots, { ...at, r: "count", fill: colour, fillOpacity: 0.8 }),
        tips(dots, at),
      ],
    };
  },

  // A histogram over the bands of its simulations.
  bands({ x, label, bins }, width) {
    const rows = bins.map(([from, to, observed, q05, q25, q50, q75, q95]) => ({ from, to, observed, q05, q25, q50, q75, q95 }));
    const across = { x1: "from", x2: "to" };
    return {
      x: { ...AXES[x], label: null, ticks: x === "clock" ? clockTicks(rows[0].from, rows.at(-1).to, width) : width / 70 },
      y: { ...AXES.count, label, grid: true, nice: true, zero: true, ticks: 5 },
      marks: [
        Plot.rect(rows, { ...across, y1: "q05", y2: "q95", fill: "var(--outer)" }),
        Plot.rect(rows, { ...across, y1: "q25", y2: "q75", fill: "var(--inner)" }),
        Plot.ruleY(rows, { ...across, y: "q50", stroke: ACCENT, strokeOpacity: 0.6 }),
        Plot.line(rows.flatMap((row) => [[row.from, row.observed], [row.to, row.observed]]), { strokeWidth: 2 }),
      ],
    };
  },
};

for (const chart of document.querySelectorAll(".chart")) {
  const values = JSON.parse(chart.textContent);
  let drawnAt = 0;
  new ResizeObserver(() => {
    const width = chart.clientWidth;
    if (width === drawnAt) return;
    drawnAt = width;
    const frame = { width, height: width > 600 ? 300 : 250, marginLeft: 46, marginRight: 14, marginTop: 28, marginBottom: 38 };
    requestAnimationFrame(() => {
      const plot = Plot.plot({ ...frame, ...KINDS[values.kind](values, width) });
      // The chart has a description of its own, and the labels of its parts would only be noise.
      plot.ariaHidden = "true";
      chart.replaceChildren(plot);
    });
  }).observe(chart);
}
