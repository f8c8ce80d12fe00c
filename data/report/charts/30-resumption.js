/** The full and the resumed cell of each suite that has a time for both. @param {Cell[]} cells */
function resumptionPairs(cells) {
  return bySuite(cells.filter(hasTime)).filter((pair) => pair.length === 2)
    .map((pair) => ranked(pair, (cell) => Number(cell.session === "resumed")));
}

chartKinds.push({
  id: "resumption",
  title: "Full against resumed",
  note: "Medians with their 95% intervals. A resumed handshake sends no certificates.",
  needs: ["link", "session"],
  across: ["suite", "session"],
  plot(cells) {
    if (resumptionPairs(cells).length === 0) return null;
    const plot = mediansBy(ranked(cells, (cell) => Number(cell.session === "resumed")), (cell) => cell.session);
    for (const row of plot.rows) row.text = `${row.cells.map((cell) => figure(cell.ms.total.median)).join(" → ")} ms`;
    for (const mark of plot.series.flatMap(({ marks }) => marks)) mark.from = 0;
    return rowsPlot({ ...plot, scale: "clipped" });
  },
});
