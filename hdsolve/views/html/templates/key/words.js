// Where the walk stands, in words. `key` and `walk` are those of the page, which view.js holds.
//
// A card's words are its `kicker`, `heading` and `detail`, and its `mood`: "asking", "found" or "open".

const MOST_NAMES_FOUND = 6;

function counted(count, one, many) {
  return `${count} ${count === 1 ? one : many}`;
}

function either(names) {
  const shown = [...names];
  if (shown.length > MOST_NAMES_FOUND) {
    shown.splice(MOST_NAMES_FOUND - 1, shown.length, `one of ${names.length - MOST_NAMES_FOUND + 1} more`);
  }
  return shown.length === 1 ? shown[0] : `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}`;
}

function costText(units) {
  return spellNumber(BigInt(units), BigInt(key.costDenominator));
}

function responseText(response) {
  return key.responses[response] || "(empty)";
}

/** The names that are still possible, by label. Without labels, they are all under null. */
function remainingByLabel() {
  if (key.table === null) {
    return new Map([[null, [...new Set(walk.findingsAhead.flatMap((finding) => finding.candidates))]]]);
  }
  const fitting = new Set(walk.state.fitting);
  const groups = new Map();
  key.table.names.forEach((name, source) => {
    if (!fitting.has(key.table.rowOfName[source])) return;
    const label = key.table.labelOfName?.[source] ?? null;
    if (!groups.has(label)) groups.set(label, []);
    groups.get(label).push(name);
  });
  return groups;
}

function askingWords() {
  const { question, planned } = walk.state;
  const asked = key.questions[question];
  const parts = [`Question ${walk.answers.length + 1}`];
  if (question !== planned) parts.push("your choice");
  if (key.isPriced) parts.push(`cost ${costText(asked.cost)}`);
  const words = { mood: "asking", kicker: parts.join(" · "), heading: asked.text, detail: "" };
  if (walk.responses.length > 1) return words;
  if (asked.guess && walk.responses[0] === key.yes) {
    const heading = `It must be ${asked.text.slice("Is it ".length, -1)}`;
    return { ...words, heading, detail: "Nothing else fits your answers. Check it, and go back if it is wrong." };
  }
  return { ...words, detail: "Only one answer fits. If yours is another, go back and check the earlier ones." };
}

function maximumWords() {
  const best = key.table === null ? null : walk.bestAnswer;
  if (best === undefined) {
    const detail = "Every question that could help was skipped.";
    return { mood: "open", kicker: "Not settled", heading: "No answer yet", detail };
  }
  const heading = best === null ? key.findings[walk.state.place.finding].name : key.questions[best.question].name;
  const gave = best === null ? "" : `It gave ${responseText(best.response)}. `;
  if (walk.isCutShort) {
    const detail =
      `${gave}That is the best answer so far, but it is not proved ${key.maximum}: ` +
      "a skipped question might give more.";
    return { mood: "open", kicker: "Not settled", heading, detail };
  }
  return { mood: "found", kicker: key.isGame ? "Solved" : `Found ${key.maximum}`, heading, detail: gave };
}

function rowWords() {
  const groups = remainingByLabel();
  const hasLabels = !groups.has(null);
  const found = hasLabels ? [...groups.keys()].sort() : groups.get(null);
  const heading = (hasLabels ? key.nouns.label : "") + either(found);
  if (walk.isCutShort) {
    const detail =
      walk.state.live.length > 1
        ? "These all still fit. A skipped question might tell them apart."
        : "Nothing else fits your answers, but checking it was skipped.";
    return { mood: "open", kicker: "Not settled", heading, detail };
  }
  const detail = found.length > 1 ? "No further question is sure to tell these apart." : "";
  return { mood: "found", kicker: "Found", heading, detail };
}
