// Figures and names as text, and text as elements. Nothing is ever parsed as HTML, so users' text stays text.

const THREE_FIGURES = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const ROUND = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 8 });
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {Amount | undefined} value */
function figure(value) {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  return (Math.abs(value) >= 100 || Number.isInteger(value) ? WHOLE : THREE_FIGURES).format(value).replace("-", "−");
}

/** For a factor, of which two decimals are enough. @param {number} value */
function factor(value) {
  return value >= 0.1 && value < 1 ? value.toFixed(2) : figure(value);
}

/** @param {number} value */
function signed(value) {
  return (value > 0 ? "+" : "") + figure(value);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Amount | undefined} low @param {Amount | undefined} high */
function span(low, high) {
  return figure(low) === figure(high) ? figure(low) : `${figure(low)}${Number(low) < 0 ? " to " : "–"}${figure(high)}`;
}

/** The median with its interval, as "41.2 ms (39–44.1)". @param {Cell} cell */
function timeText(cell, unit = " ms", scale = 1) {
  const { median, ci_low: low, ci_high: high } = cell.ms.total;
  if (median === null) return "–";
  const interval = low === null || high === null ? "one attempt" : span(low * scale, high * scale);
  return `${figure(median * scale)}${unit} (${interval})`;
}

/** As "a, b and 3 more". @param {string[]} names */
function listed(names, most = 4) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const made = element("button", "", label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const BASES = new Map([
  ["measured", "real programs, on a real link or none"],
  ["emulated", "real programs, links by model"],
  ["modelled", "computed, not measured"],
]);

/** @param {string} word a basis or a severity */
function badge(word) {
  const made = element("span", /^\w+$/.test(word) ? `badge ${word}` : "badge", word);
  made.title = BASES.get(word) ?? "";
  return made;
}

/** The rules of src/output/csv.h. @param {unknown} value */
function csvField(value) {
  if (typeof value !== "string") return String(value ?? "");
  const text = (/^ *[=+\-@\t\r\n]/.test(value) ? `'${value}` : value).replace(/(?!\n)\p{Cc}/gu, "?");
  return /[,"\r\n;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} name @param {string} address */
function download(name, address) {
  Object.assign(element("a"), { download: name, href: address }).click();
}

/** @param {string} name @param {Record<string, unknown>[]} rows */
function downloadCsv(name, rows) {
  const columns = distinct(rows.flatMap(Object.keys));
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = lines.map((line) => `${line.map(csvField).join(",")}\n`).join("");
  download(name, URL.createObjectURL(new Blob([text], { type: "text/csv" })));
}
