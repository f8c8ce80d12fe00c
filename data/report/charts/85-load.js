chartKinds.push({
  id: "capacity",
  title: "Capacity by suite",
  note: "The highest rate of arrivals that kept the 99th percentile with no failure.",
  needs: ["capacity"],
  across: ["suite"],
  plot(cells) {
    if (!cells.some((cell) => cell.capacity)) return null;
    const rateOf = (/** @type {Cell} */ cell) => cell.capacity?.per_second ?? 0;
    const rows = suiteRows(bySuite(cells), (cell) => -rateOf(cell));
    for (const row of rows) {
      const [cell] = row.cells;
      row.text = rateOf(cell) ? `${cell.capacity.bottleneck === "generator" ? "at least " : ""}${figure(rateOf(cell))}/s` : "none";
    }
    const marks = marksOf(rows, (cell) => (rateOf(cell) ? { from: 0, value: rateOf(cell) } : null));
    return rowsPlot({ rows, series: [{ name: "capacity", colour: 0, marks }], axis: "authentications a second", unit: "/s" });
  },
}, {
  id: "latency-by-load",
  title: "Latency against offered load",
  note: "The 99th percentile, from when each client arrived. Past the server's capacity the queue grows for as long as the load lasts.",
  needs: ["p99"],
  across: ["suite", "arrivals"],
  plot(cells) {
    const parts = { cells: cells.filter((cell) => cell.arrivals), x: "arrivals a second", y: "99th percentile, ms", joined: true, steps: true };
    return curvesPlot(parts, (cell) => ({ x: cell.arrivals, y: cell.ms.total.p99 ?? NaN }));
  },
}, {
  id: "throughput-by-clients",
  title: "Throughput against clients at once",
  note: "Completed authentications for each second of wall time.",
  needs: ["p99"],
  across: ["suite", "clients"],
  plot(cells) {
    const closed = cells.filter((cell) => !cell.arrivals && !cell.p99);
    const parts = { cells: closed, x: "clients at once", y: "authentications a second", joined: true, steps: true };
    return curvesPlot(parts, (cell) => ({ x: cell.clients, y: cell.per_second ?? NaN }));
  },
});
