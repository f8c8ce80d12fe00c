/** A warning if the cells have too few attempts for a rate, or "". @param {Cell[]} cells */
function throughputDoubt(cells) {
  return cells.some((cell) => !cell.arrivals && cell.attempts < 10 * cell.clients)
    ? "With under ten attempts for each client, the slowest few decide the rate: raise --runs." : "";
}

for (const [axis, words] of [["clients", "clients at once"], ["arrivals", "arrivals a second"]])
  chartKinds.push({
    id: `latency-${axis}`,
    title: `Latency against ${axis}`,
    note: "Medians with their 95% intervals.",
    needs: ["link", "per_second"],
    across: ["suite", axis],
    plot: (cells) => curvesPlot({ cells, x: words, y: "median time (ms)", joined: true, steps: true }, (cell) => {
      const { value, low, high } = medianMark(cell);
      return { x: cell[axis], y: value, low, high };
    }),
  }, {
    id: `throughput-${axis}`,
    title: `Throughput against ${axis}`,
    note: "Completed handshakes over the cell's wall-clock time: one figure a cell, so it has no interval.",
    needs: ["link", "per_second"],
    across: ["suite", axis],
    plot(cells) {
      const parts = { cells, x: words, y: "handshakes a second", joined: true, steps: true };
      const plot = curvesPlot(parts, (cell) => ({ x: cell[axis], y: cell.per_second }));
      return plot && { ...plot, note: [plot.note, throughputDoubt(cells)].filter(Boolean).join(" ") };
    },
  });
