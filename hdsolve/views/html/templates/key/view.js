// Showing a walk, and passing on what the reader does. The table's text enters the page only as text nodes.

const MOST_NAMES = 40;
const MOST_QUESTIONS = 24;
const FEW_QUESTIONS = 10;
const MOST_RESPONSES = 20;
const FEW_RESPONSES = 5;
const LONG_RESPONSE = 14;
const LONG_HEADING = 80;

const byId = (id) => document.getElementById(id);
const key = JSON.parse(byId("data").textContent);
let walk = new KeyWalk(key);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A list may be too long to pass as arguments. */
function fillWith(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

function actionButton(action, ...children) {
  const button = element("button", ...children);
  button.type = "button";
  button.addEventListener("click", () => act(action));
  return button;
}

function act(action) {
  action();
  show();
  byId("question").focus({ preventScroll: true });
  byId("question").scrollIntoView({ block: "nearest" });
}

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("≤", "<=").trim();
}

/** The choices whose text holds what was typed, in any case and without accents. An exact match comes first. */
function filtered(choices, textOf, typed) {
  const wanted = folded(typed);
  if (wanted === "") return choices;
  const matching = choices.filter((choice) => folded(textOf(choice)).includes(wanted));
  const isExact = (choice) => folded(textOf(choice)) === wanted;
  return [...matching.filter(isExact), ...matching.filter((choice) => !isExact(choice))];
}

function showCard() {
  const { question, place } = walk.state;
  const endWords = key.seeksMaximum ? maximumWords : rowWords;
  const words = question === null ? endWords() : askingWords();
  byId("card").className = `card ${words.mood}`;
  byId("kicker").textContent = words.kicker;
  byId("question").textContent = words.heading;
  byId("question").classList.toggle("long", words.heading.length > LONG_HEADING);
  byId("detail").textContent = words.detail;

  const column = key.questions[question]?.column;
  byId("measure").hidden = column === undefined;
  byId("measure-label").textContent = `Or type the value of ${column}`;
  byId("error").textContent = "";

  const isLeft = place === null && question !== null;
  byId("off-tree").hidden = !isLeft;
  byId("off-tree").textContent = isLeft
    ? "You have left the key. Each question is now the greedy choice: the one that is sure to rule out the most " +
      `${key.nouns.rows}${key.isPriced ? " for its cost" : ""}. That may not be the best way.`
    : "";
  byId("back").disabled = !walk.canGoBack;
  byId("restart").disabled = !walk.canGoBack;
  byId("skip").hidden = key.table === null || question === null;
}

/** The responses that hold the typed text. Grey tiles may be typed as for `ask`. */
function matchingResponses(responses, typed) {
  const isTiles = key.isGame && responses.every((response) => /^[GY-]+$/.test(key.responses[response]));
  const filter = isTiles ? typed.replace(/[bx._]/gi, "-").replace(/[–—]/g, "--") : typed;
  return filtered(responses, responseText, filter);
}

function showResponses(most = MOST_RESPONSES) {
  const responses = walk.responses;
  const isGuess = key.questions[walk.state.question]?.guess ?? false;
  const matching = matchingResponses(responses, byId("response-filter").value);
  const shown = matching.slice(0, most);
  const list = byId("responses");
  fillWith(list, shown.map((response) => actionButton(() => walk.answer(response), responseText(response))));
  if (shown.length === 0) list.append("No possible answer has that text.");
  list.hidden = responses.length === 0;
  const isWordy = responses.some((response) => responseText(response).length > LONG_RESPONSE);
  list.classList.toggle("wordy", isWordy);
  list.classList.toggle("many", !isWordy && shown.length > 0 && responses.length > FEW_RESPONSES);
  list.classList.toggle("coded", key.isGame && !isGuess);
  byId("response-search").hidden = responses.length <= MOST_RESPONSES;
  byId("all-responses").hidden = shown.length === matching.length;
  byId("all-responses").textContent = `Show all ${matching.length} answers`;
}

/** Without a filter, the middle threshold of a column stands for all: a typed number answers any of them. */
function oneThresholdEach(questions) {
  const byColumn = new Map();
  for (const question of questions) {
    const group = walk.subjectOf(question);
    if (!byColumn.has(group)) byColumn.set(group, []);
    byColumn.get(group).push(question);
  }
  return [...byColumn.values()].map((group) => group[group.length >> 1]);
}

function showOthers() {
  const isOpen = key.table !== null && !walk.table.isSettled(walk.state.live);
  const others = isOpen ? walk.unanswered.filter((question) => question !== walk.state.question) : [];
  const filter = byId("other-filter").value;
  const matching = filtered(others, (question) => key.questions[question].name, filter);
  const shown = (filter.trim() === "" ? oneThresholdEach(matching) : matching).slice(0, MOST_QUESTIONS);
  const buttons = shown.map((question) => {
    const { text, cost } = key.questions[question];
    const price = key.isPriced ? [" ", element("small", `cost ${costText(cost)}`)] : [];
    return actionButton(() => walk.choose(question), element("bdi", text), ...price);
  });
  fillWith(byId("other-list"), buttons);
  byId("others").hidden = others.length === 0;
  byId("other-search").hidden = others.length <= FEW_QUESTIONS && shown.length === matching.length && filter === "";
  let count = "";
  if (matching.length === 0) count = "No open question has that text.";
  if (shown.length < matching.length) count = `${shown.length} of ${matching.length} are shown. Type to find another.`;
  byId("other-count").textContent = count;
}

function showRemaining(most) {
  const groups = remainingByLabel();
  const total = [...groups.values()].reduce((sum, names) => sum + names.length, 0);
  const share = Math.floor(most / groups.size);
  const parts = [];
  let shown = 0;
  for (const [label, names] of groups) {
    if (label !== null) parts.push(element("h3", key.nouns.label + label, " ", element("small", `(${names.length})`)));
    const listed = names.slice(0, total <= most ? total : share);
    if (listed.length > 0) parts.push(fillWith(element("ul"), listed.map((name) => element("li", name))));
    shown += listed.length;
  }
  fillWith(byId("remaining"), parts);
  const fit = `${counted(total, key.nouns.row, key.nouns.rows)} ${total === 1 ? "fits" : "fit"}`;
  byId("remaining-title").textContent = key.table === null ? `Still possible: ${total}` : fit;
  byId("remaining-title").parentElement.hidden = total === 0;
  byId("show-all").hidden = shown === total;
  byId("show-all").textContent = `Show all ${total}`;
}

function showHistory() {
  const lines = walk.events.map(({ question, response, isSkip, isImplied }) => {
    const { text, cost } = key.questions[question];
    const notes = [];
    if (isImplied) notes.push("by the measurement");
    if (key.isPriced && !isSkip) notes.push(`cost ${costText(cost)}`);
    const asked = element("span", element("bdi", text), " ", element("small", notes.join("; ")));
    const line = element("li", asked, " ", element("strong", isSkip ? "skipped" : responseText(response)));
    line.classList.toggle("skipped", isSkip === true);
    return line;
  });
  fillWith(byId("history"), lines);
  byId("answers").hidden = lines.length === 0;
  const questions = counted(walk.answers.length, "question", "questions");
  byId("total").textContent = key.isPriced ? `${questions}, at a cost of ${costText(walk.cost)}` : questions;
}

function show() {
  for (const input of byId("walk").querySelectorAll("input")) input.value = "";
  byId("others").open = false;
  showCard();
  showResponses();
  showOthers();
  showRemaining(MOST_NAMES);
  showHistory();
}

function submitMeasurement(event) {
  event.preventDefault();
  const number = parseNumber(byId("measurement").value);
  if (number === null) {
    byId("error").textContent = "Type a number such as 1500, 2.5 or 1/3, with no unit and no mark between thousands.";
    return;
  }
  const refusal = walk.measure(number);
  if (refusal === null) {
    act(() => {});
  } else {
    byId("error").textContent = `${refusal} Measure again, or go back.`;
  }
}

/** Enter in a filter takes the first choice, if it is the only one or is just what was typed. */
function listenToFilter(input, list, showList) {
  input.addEventListener("input", () => showList());
  input.addEventListener("keydown", (event) => {
    const buttons = list.querySelectorAll("button");
    if (event.key !== "Enter" || buttons.length === 0) return;
    if (buttons.length === 1 || folded(buttons[0].textContent) === folded(input.value)) buttons[0].click();
  });
}

byId("back").addEventListener("click", () => act(() => walk.back()));
byId("skip").addEventListener("click", () => act(() => walk.skip()));
byId("restart").addEventListener("click", () => act(() => (walk = new KeyWalk(key))));
byId("measure").addEventListener("submit", submitMeasurement);
byId("show-all").addEventListener("click", () => {
  showRemaining(Infinity);
  byId("remaining-title").focus();
});
byId("all-responses").addEventListener("click", () => {
  showResponses(Infinity);
  byId("responses").children[MOST_RESPONSES].focus();
});
byId("toggle-key").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") === "false");
});
listenToFilter(byId("response-filter"), byId("responses"), showResponses);
listenToFilter(byId("other-filter"), byId("other-list"), showOthers);

show();
byId("walk").hidden = false;
byId("toggle-key").hidden = false;
// A link to a step opens the numbered key.
byId("toggle-key").setAttribute("aria-expanded", location.hash.startsWith("#step-"));
