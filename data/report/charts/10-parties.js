/** With the names that the JSON gives them. */
const PARTIES = [["client", "client"], ["air", "air"], ["ap", "access point"], ["backhaul", "backhaul"], ["server", "server"]];

/** @param {Row[]} bare */
function partiesPlot(bare) {
  const rows = bare.map((row) => ({ ...row, text: timeText(row.cells[0]) }));
  const isRest = (/** @type {string} */ key) => key === "air" && rows[0].cells[0].kind === "tls";
  const parts = stack(rows, PARTIES.map(([key, name]) => [isRest(key) ? "network and waiting" : name, (cell) => cell.ms[key]?.mean ?? null]));
  /** @type {Series} */
  const medians = { name: "median, 95% interval", colour: "ink", marks: marksOf(rows, (cell) => medianMark(cell)) };
  return rowsPlot({ rows, series: [...parts, medians], axis: "time", unit: "ms", scale: "clipped" });
}

const PARTIES_NOTE = "Bars stack each party's mean. The dot, the whisker and the figures are the median with its 95% interval.";

chartKinds.push({
  id: "parties",
  title: "Where the time goes",
  note: PARTIES_NOTE,
  kinds: ["wifi", "tls"],
  across: ["suite"],
  plot: (cells) => partiesPlot(suiteRows(bySuite(cells))),
});
