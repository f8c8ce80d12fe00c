/** With the names that the JSON gives them. */
const PARTIES = [["client", "client"], ["air", "air"], ["ap", "access point"], ["backhaul", "backhaul"], ["server", "server"]];

/** @param {Row[]} bare */
function partiesPlot(bare) {
  const rows = bare.map((row) => ({ ...row, text: timeText(row.cells[0]) }));
  const parts = stack(rows, PARTIES.map(([key, name]) => [name, (cell) => cell.ms[key]?.mean ?? null]));
  /** @type {Series} */
  const medians = { name: "median, 95% interval", colour: "ink", marks: marksOf(rows, (cell) => medianMark(cell)) };
  return rowsPlot({ rows, series: [...parts, medians], axis: "time", unit: "ms", scale: "clipped" });
}

/** @param {Cell} cell @param {Batch} batch */
function networkName(cell, batch) {
  return labels(cell, batch.varying.filter((axis) => isAcross(axis, RADIO)));
}

const RADIO = ["link", "signal", "snr", "phy_rate"];
const PARTIES_NOTE = "Bars stack each party's mean. The dot, the whisker and the figures are the median with its 95% interval.";

chartKinds.push({
  id: "parties",
  title: "Where the time goes",
  note: PARTIES_NOTE,
  kinds: ["wifi", "tls"],
  across: ["suite"],
  plot: (cells) => partiesPlot(suiteRows(bySuite(cells))),
});
