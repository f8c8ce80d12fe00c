/** @param {Cell} cell */
function hasEnergy(cell) {
  return hasTime(cell) && typeof cell.energy_mj?.per_completed === "number";
}

chartKinds.push({
  id: "energy",
  title: "Energy against latency",
  note: "A point for each suite: the energy of all its attempts over the completed ones, against its median time with the 95% interval.",
  needs: ["energy_mj"],
  unless: "p99",
  across: ["suite"],
  plot(cells) {
    const metered = cells.find(hasEnergy)?.energy_mj;
    const plot = curvesPlot({ cells, x: "median time (ms)", y: "energy for each completed (mJ)", joined: false }, (cell) => {
      const { value, low, high } = medianMark(cell);
      return { x: value, y: cell.energy_mj?.per_completed, x_low: low, x_high: high };
    });
    return plot && {
      ...plot,
      basis: metered.basis,
      note: [`The energy is ${metered.basis}: ${metered.covers}.`, plot.note].filter(Boolean).join(" "),
      table: (hidden) => plot.table(hidden).map((row) => ({ ...row, energy_basis: metered.basis, meter: metered.meter })),
    };
  },
});
