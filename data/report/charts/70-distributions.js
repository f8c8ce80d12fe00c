chartKinds.push({
  id: "distributions",
  title: "How the times are spread",
  note: "The bar holds the middle half of the completed attempts, and the whisker all of them.",
  needs: ["link"],
  across: ["suite"],
  plot(cells) {
    if (!cells.some((cell) => cell.completed > 2)) return null;
    const rows = suiteRows(bySuite(cells)).map((row) => ({ ...row, text: `${timeText(row.cells[0])}, n = ${figure(row.cells[0].completed)}` }));
    const half = marksOf(rows, ({ spread }) => ({ from: spread.p25, value: spread.p75, tip: `middle half: ${span(spread.p25, spread.p75)} ms` }));
    const all = marksOf(rows, (cell) => ({ value: median(cell), low: cell.spread.least, high: cell.spread.most }));
    const tails = ["p95", "p99"].map((name, index) => ({
      name, colour: 1 + index * 2, shape: 1 + index, marks: marksOf(rows, (cell) => ({ value: cell.ms.total[index ? "p99" : "p95"] ?? NaN })),
    }));
    /** @type {Series[]} */
    const series = [{ name: "middle half", colour: 6, marks: half }, { name: "median and range", colour: "ink", marks: all }, ...tails];
    return rowsPlot({ rows, series, axis: "time", unit: "ms", scale: "log" });
  },
});
