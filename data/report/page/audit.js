// The section of "pqtoll audit": its findings by how urgent they are.

/** In the words of the text's opening. @param {Risk} risk */
function urgency({ effort, recorded }) {
  if (effort === "none") return "Broken today, without a quantum computer";
  if (effort === "unknown") return "Not known, which is not the same as safe";
  return recorded ? "A quantum computer opens traffic that is recorded today" : "Open to attack once a quantum computer exists";
}

/** @param {Risk} risk */
function riskTerms(risk) {
  if (risk.recorded === null) return "Effort unknown";
  const years = risk.years_late === null ? [] : [`${counted(Math.abs(risk.years_late), "year")} ${risk.years_late > 0 ? "late" : "to spare"}`];
  return [`Effort ${risk.effort}`, `loses ${risk.loses.replaceAll(" ", " and ").replaceAll("-", " ")}`,
    risk.recorded ? "recorded traffic is enough" : "needs an active attacker", ...years].join(" · ");
}

/** @param {Risk[]} risks that share an id */
function riskCard(risks) {
  const items = grouped(risks, ({ message, change }) => [message, change]).map((same) => {
    const places = same.map(({ subject }) => element("div", "", strong(subject)));
    return element("li", "", ...folded(places, 3, "more with the same"), same[0].message,
      ...(same[0].change ? [element("pre", "", same[0].change)] : []),
      ...(same[0].locks_out ? [element("p", "", strong("Locks out: "), same[0].locks_out)] : []),
      ...(same[0].undo ? [element("p", "", strong("To go back: "), same[0].undo)] : []));
  });
  return element("div", "card", element("div", "head", badge(risks[0].severity), element("h3", "", risks[0].id)),
    element("p", "quiet", riskTerms(risks[0])), element("ul", "", ...folded(items, 3, "more of this kind")),
    element("p", "", `Fix: ${risks[0].fix}`));
}

/** An audit has no cells, so its findings and their summary are the whole page. @param {Audit} audit */
function showAudit({ findings, files, assumptions }) {
  for (const part of document.querySelectorAll("nav, #charts, #cells, #provenance")) part.remove();
  byId("scope").textContent = [`Audit of ${counted(files.filter((file) => file.format).length, "file")}`,
    `${files.filter((file) => file.unassessed).length} not assessed`, `${files.filter((file) => file.error).length} unreadable`,
    `${files.filter((file) => !file.format && !file.unassessed && !file.error).length} passed over`, counted(findings.length, "finding")].join(" · ");
  const lines = grouped(findings.filter(({ severity }) => severity !== "info"), urgency).map((alike) =>
    element("li", "", strong(`${urgency(alike[0])}: `), `${distinct(alike.map(({ id }) => id)).join(", ")}.`));
  const quiet = `${findings.length ? "Nothing urgent" : "No weakness"} was found in what was assessed${assumptions.length ? ", if what is assumed holds" : ""}.`;
  const assumed = assumptions.map((text) => element("p", "", strong("Assumed: "), text));
  byId("summary").append(element("div", "card", lines.length ? element("ul", "", ...lines) : quiet, ...folded(assumed, 6, "more assumptions")));
  const cards = grouped(findings, ({ id }) => id).map(riskCard);
  byId("findings").append(...(cards.length ? cards : [element("p", "card", "None.")]));
}
