// The page of "pqtoll audit": its findings by how urgent they are, and what was and was not assessed.

const EFFORT_WORDS = new Map([
  ["none", "No quantum computer is needed"],
  ["once", "One run of a quantum computer opens everything"],
  ["per-user", "A quantum computer must run once for each user or device"],
  ["per-session", "A quantum computer must run once for each session"],
  ["infeasible", "Out of a quantum computer's reach"],
  ["unknown", "The files do not say how hard an attack is"],
]);
const LOSS_WORDS = new Map([["keys", "the session keys"], ["password", "passwords"],
  ["network-identity", "the network's identity"], ["device-identity", "a device's identity"],
  ["server-identity", "a server's identity"], ["user-identity", "a user's identity"]]);

/** As in the text output's summary. @param {Risk} risk */
function urgency({ effort, recorded }) {
  if (effort === "none") return "Broken today, without a quantum computer";
  if (effort === "unknown") return "Not known, which is not the same as safe";
  return recorded ? "A quantum computer opens traffic that is recorded today" : "Open to attack once a quantum computer exists";
}

/** The message without the detail of one location. @param {Risk} risk */
function generalText({ message, detail }) {
  return message.slice(detail?.length ?? 0).trim();
}

/** The first sentence of the general text. @param {Risk} risk */
function riskTitle(risk) {
  return generalText(risk).split(/\.(?: |$)/)[0];
}

/** @param {Risk} risk @param {Horizon | null} horizon */
function riskTerms(risk, horizon) {
  const losses = risk.loses.split(" ").filter(Boolean).map((loss) => LOSS_WORDS.get(loss) ?? loss);
  const attack = losses.length ? [EFFORT_WORDS.get(risk.effort), `at stake: ${listed(losses)}`,
    risk.recorded !== null && (risk.recorded ? "recorded traffic is enough" : "needs an active attacker")] : [];
  const years = risk.years_late !== null &&
    `${counted(Math.abs(risk.years_late), "year")} ${risk.years_late > 0 ? "late" : "to spare"} for a quantum computer in ${horizon?.quantum_year}`;
  return [...attack, years, `id ${risk.id}`].filter(Boolean).join(" · ");
}

/** @param {Risk[]} risks that share an id @param {Horizon | null} horizon */
function riskCard(risks, horizon) {
  const [risk] = risks;
  const items = grouped(risks, ({ detail, change }) => [detail, change]).map((same) => {
    const places = same.map(({ subject }) => element("div", "", strong(subject)));
    return element("li", "", ...folded(places, 3, "more with the same"), same[0].detail ?? "",
      ...(same[0].change ? [element("pre", "", same[0].change)] : []),
      ...(same[0].locks_out ? [element("p", "", strong("Locks out: "), same[0].locks_out)] : []),
      ...(same[0].undo ? [element("p", "", strong("To go back: "), same[0].undo)] : []));
  });
  const card = element("div", "card", element("div", "head", badge(risk.severity), element("h3", "", riskTitle(risk))),
    element("p", "", generalText(risk).slice(riskTitle(risk).length + 1).trim()), element("p", "quiet", riskTerms(risk, horizon)),
    element("p", "", strong("Fix: "), risk.fix), element("ul", "", ...folded(items, 3, "more of this kind")));
  return Object.assign(card, { id: `risk-${risk.id}` });
}

/** @param {string} text @param {string} id */
function linkTo(text, id) {
  return Object.assign(element("a", "", text), { href: `#${id}` });
}

/** @param {Audit} audit */
function auditOpening({ findings, assumptions }) {
  const groups = grouped(findings.filter(({ severity }) => severity !== "info"), urgency).map((alike) => {
    const kinds = grouped(alike, ({ id }) => id).map((same) =>
      element("li", "", linkTo(riskTitle(same[0]), `risk-${same[0].id}`), ` (${counted(same.length, "place")})`));
    return element("li", "", strong(urgency(alike[0])), element("ul", "", ...kinds));
  });
  if (groups.length > 0) return element("ul", "", ...groups);
  const skipped = findings.filter(({ effort }) => effort === "unknown");
  const rest = `${findings.length ? "Nothing urgent" : "No weakness"} was found in what was assessed${assumptions.length ? ", if what is assumed holds" : ""}.`;
  if (skipped.length === 0) return rest;
  return `Not assessed: ${listed(skipped.map(({ subject }) => subject))}. ${generalText(skipped[0])} ${skipped.length < findings.length ? rest : ""}`;
}

/** @param {Horizon | null} horizon */
function horizonText(horizon) {
  if (!horizon) return "No year is assumed for a quantum computer, so the severities take no account of time.";
  return `A quantum computer exists in ${horizon.quantum_year}. From ${horizon.this_year}, a fix takes ${counted(horizon.migration_years, "year")} ` +
    `to reach every device, and traffic must stay secret for ${counted(horizon.secrecy_years, "year")}.`;
}

/** @param {AuditFile} file */
function fileState({ error, unassessed, format }) {
  return error ? "unreadable" : unassessed ? "not assessed" : format ? "assessed" : "passed over";
}

const FILE_STATES = ["unreadable", "not assessed", "passed over", "assessed"];

/** @param {AuditFile[]} files */
function filesSection(files) {
  const cards = ranked(grouped(files, fileState), ([file]) => FILE_STATES.indexOf(fileState(file))).map((same) => {
    const items = same.map(({ file, error, unassessed, format }) => element("li", "", file, " ", element("span", "quiet", error ?? unassessed ?? format ?? "")));
    return element("div", "card", element("h3", "", `${counted(same.length, "file")} ${fileState(same[0])}`), element("ul", "", ...folded(items, 10, "more")));
  });
  return Object.assign(element("section", "", element("h2", "", "Files"), ...cards), { id: "files" });
}

/** @param {Audit} audit */
function showAudit(audit) {
  const { findings, files, assumptions, horizon } = audit;
  for (const part of document.querySelectorAll("#charts, #cells, #provenance, footer .cells")) part.remove();
  document.querySelector("h1")?.replaceChildren("Quantum risk of this configuration");
  document.querySelector("nav div")?.replaceChildren(...["Summary", "Assumptions", "Findings", "Files"].map((name) => linkTo(name, name.toLowerCase())));
  const counts = [...FILE_STATES].reverse().map((state) => `${figure(files.filter((file) => fileState(file) === state).length)} ${state}`);
  byId("scope").textContent = [`Audit of ${results.written}`, counted(findings.length, "finding"), `Files: ${counts.join(", ")}`].join(" · ");
  byId("summary").append(element("div", "card", auditOpening(audit)));
  const assumed = [horizonText(horizon), ...assumptions].map((text) => element("li", "", text));
  byId("summary").after(Object.assign(element("section", "", element("h2", "", "Assumptions"),
    element("div", "card", element("ul", "", ...folded(assumed, 8, "more assumptions")))), { id: "assumptions" }));
  const cards = grouped(findings, ({ id }) => id).map((risks) => riskCard(risks, horizon));
  byId("findings").append(...(cards.length ? cards : [element("p", "card", "None.")]));
  byId("findings").after(filesSection(files));
}
