/** Who has a packet after each place, going up and going down, as an index into PARTIES. As in src/trace/trace.c. */
const HOLDERS = [[1, 0], [2, 1], [3, 2], [4, 3]];

/** A flight's later fragments and their acknowledgements join its first. @param {Message[]} messages */
function flights(messages) {
  /** @type {Message[][]} */
  const found = [];
  messages.forEach((message, index) => {
    const continues = message[1] === "fragment" || (message[1] === "Ack" && messages[index + 1]?.[1] === "fragment");
    if (!(continues && found.at(-1)?.push(message))) found.push([message]);
  });
  return found;
}

/** @param {Message[]} flight @param {Cell} cell @returns {Row} */
function flightRow(flight, cell) {
  const [[direction, name]] = flight;
  const own = flight.filter((message) => message[0] === direction);
  const fragments = own.length > 1 ? ` in ${own.length} fragments` : "";
  return { label: `${direction ? "← to client" : "→ to server"}: ${name}`, cells: [cell], plain: true,
    text: `${figure(sum(own, (message) => message[2] ?? 0))} B${fragments}` };
}

chartKinds.push({
  id: "sequence",
  title: "One authentication, message by message",
  note: "The cell's first completed attempt. A row starts with the sender's work, and takes in every fragment and its acknowledgement.",
  needs: ["sequence"],
  across: [],
  plot([cell]) {
    const all = flights(cell.sequence ?? []);
    /** @type {Series[]} */
    const series = PARTIES.map(([, name], colour) => ({ name, colour, marks: [] }));
    let [from, holder] = [0, -1];
    all.forEach((flight, row) => flight.forEach(([direction, , , ...times]) => {
      for (const place of direction ? [3, 2, 1, 0] : [0, 1, 2, 3]) {
        const time = times[place];
        if (time === null) continue;
        if (time / 1000 > from) series[holder]?.marks.push({ row, cell, from, value: time / 1000 });
        [from, holder] = [Math.max(from, time / 1000), HOLDERS[place][direction]];
      }
    }));
    const plot = rowsPlot({ rows: all.map((flight) => flightRow(flight, cell)), series, axis: "time from the first packet", unit: "ms" });
    return plot && { ...plot, note: hasTime(cell) ? undefined : `No attempt completed, and this is the first. ${cell.failure?.message}` };
  },
});
