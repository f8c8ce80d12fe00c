/** Each party's key in the JSON, and its label. */
const PARTIES = [["client", "client"], ["air", "air"], ["ap", "access point"], ["backhaul", "backhaul"], ["server", "server"]];

/** The party's median, scaled so that all add up to the cell's. Means are not used, since one lost frame skews them. @param {Cell} cell @param {string} party */
function partyShare(cell, party) {
  const own = cell.ms[party]?.median;
  return own ? (median(cell) * own) / sum(PARTIES, ([key]) => cell.ms[key]?.median ?? 0) : null;
}

/** @param {Row[]} unlabelled */
function partiesPlot(unlabelled) {
  const rows = unlabelled.map((row) => ({ ...row, text: timeText(row.cells[0]) }));
  const isRest = (/** @type {string} */ key) => key === "air" && !("backhaul" in rows[0].cells[0]);
  const parts = stack(rows, PARTIES.map(([key, name]) => [isRest(key) ? "network and waiting" : name, (cell) => partyShare(cell, key)]));
  /** @type {Series} */
  const medians = { name: "median, 95% interval", colour: "ink", marks: marksOf(rows, (cell) => medianMark(cell)) };
  return rowsPlot({ rows, series: [...parts, medians], axis: "time", unit: "ms", scale: "clipped" });
}

const PARTIES_NOTE = "A bar is the median time, split in proportion to each party's median. The whisker is its 95% interval.";

chartKinds.push({
  id: "parties",
  title: "Where the time goes",
  note: PARTIES_NOTE,
  needs: ["link"],
  across: ["suite"],
  plot: (cells) => partiesPlot(suiteRows(bySuite(cells))),
});
