chartKinds.push({
  id: "methods",
  title: "Tunnelled methods against EAP-TLS",
  note: "The difference of the medians, with its approximate 95% interval. Left of zero is faster than EAP-TLS.",
  needs: ["link", "method"],
  across: ["suite", "method"],
  plot(cells) {
    const isPure = (/** @type {Cell} */ cell) => cell.method === "tls";
    const rows = suiteRows(bySuite(ranked(cells, (cell) => Number(!isPure(cell)))).filter((own) => own.length > 1 && isPure(own[0])));
    for (const row of rows) row.text = hasTime(row.cells[0]) ? `EAP-TLS ${figure(median(row.cells[0]))} ms` : "";
    const series = distinct(cells.filter((cell) => !isPure(cell)).map((cell) => cell.method)).map((name, index) => ({
      name: `${name} − tls`, colour: index, shape: index,
      marks: marksOf(rows, (cell, row) => (cell.method === name ? differenceMark(cell, row.cells[0]) : null)),
    }));
    const axis = series.length === 1 ? series[0].name : "time over EAP-TLS";
    return rowsPlot({ rows, series, axis, unit: "ms", spread: true });
  },
});
