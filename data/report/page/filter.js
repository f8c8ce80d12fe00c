// The table's filter: fields such as "clients 4", "4 clients", "link=wired" or "2.4 GHz", and words that any column may hold.

/** @param {string} text */
function withoutUnit(text) {
  return text.replace(/^([\d.]+)(%|db|mb\/s)$/, "$1");
}

/** Whether the axis has this value; "20" stands for "20ms" too. @param {Cell} cell @param {Axis} axis @param {string} wanted */
function hasValue(cell, axis, wanted) {
  const own = valueText(cell, axis).toLowerCase();
  const value = withoutUnit(wanted);
  return own === value || (/^[\d.]+$/.test(value) && /^[\d.]+m?s$|^[\d.]+$/.test(own) && parseFloat(own) === Number(value));
}

/** @param {string} query @returns {(cell: Cell, texts: string[]) => boolean} */
function parseFilter(query) {
  const words = query.toLowerCase().replace(/(^|\s)([\d.]+) ?ghz\b/g, " link wifi-$2").replace(/(\d) (ms|s|%|db|mb\/s)(?=\s|$)/g, "$1$2")
    .split(/[\s=:,]+/).filter(Boolean);
  const axisNamed = (word = "") => results.axes.find(({ name }) => [word, `${word}s`].includes(name.replaceAll("_", "-")) || name === word);
  /** A name is a field only before a number, or a value that some cell has. @param {Axis} axis @param {string | undefined} value */
  const isValue = (axis, value) => value !== undefined && (/^\d/.test(value) || results.cells.some((cell) => hasValue(cell, axis, value)));
  /** @type {((cell: Cell, texts: string[]) => boolean)[]} */
  const tests = [];
  while (words.length > 0) {
    const [first, second] = words;
    const [leading, trailing] = [axisNamed(first), axisNamed(second)];
    if (leading && isValue(leading, second)) tests.push((cell) => hasValue(cell, leading, second));
    else if (trailing && isValue(trailing, first)) tests.push((cell) => hasValue(cell, trailing, first));
    else {
      tests.push((_, texts) => texts.some((text) => text.toLowerCase().includes(first)));
      words.shift();
      continue;
    }
    words.splice(0, 2);
  }
  return (cell, texts) => tests.every((test) => test(cell, texts));
}
