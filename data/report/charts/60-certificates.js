/** @param {Cell} cell @param {(certificate: Certificate) => number} bytesOf */
function serverChainBytes(cell, bytesOf) {
  return sum((cell.certificates ?? []).filter(({ side, sent }) => side === "server" && sent), bytesOf);
}

chartKinds.push({
  id: "certificates",
  title: "Certificate sizes",
  note: "The chain that the server sends in a full handshake, in DER.",
  needs: ["link", "certificates"],
  across: ["suite", ...results.axes.map(({ name }) => name)],
  plot(cells, batch) {
    const size = (/** @type {Cell} */ cell) => serverChainBytes(cell, ({ bytes }) => bytes);
    const chains = grouped(cells.filter(size), (cell) => ["sig", "ca_sig", "pki", ...CHAIN].map((name) => cell[name]));
    const rows = chainRows(chains.map(([cell]) => cell), batch, size).map(({ label, cells: [cell] }) => ({
      label: label.replace(`/${cell.kem}`, ""), cells: [cell], text: `${figure(size(cell))} B`, plain: true,
    }));
    const series = stack(rows, [
      ["public keys", (cell) => serverChainBytes(cell, (own) => own.key_bytes)],
      ["signatures", (cell) => serverChainBytes(cell, (own) => own.signature_bytes)],
      ["names and the rest", (cell) => serverChainBytes(cell, (own) => own.bytes - own.key_bytes - own.signature_bytes)],
    ]);
    const plot = rowsPlot({ rows, series, axis: "size", unit: "bytes" });
    return plot && { ...plot, cells };
  },
});
