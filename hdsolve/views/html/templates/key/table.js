// The table: what a response does to a set of rows, and greedy's next question.
//
// A question is a query or, after the queries, the guess of a live row. Rows "fit" the answers so far, and
// are "live" if no answer has finished them.

const MIXED = -1;

class KeyTable {
  constructor(key) {
    const table = key.table;
    this.key = key;
    this.queries = table.queries;
    this.allQueries = Array.from({ length: table.queries }, (_, query) => query);
    this.rows = table.rows;
    this.codes = decodeBitPlanes(table.bitPlanes, table.rows * table.queries);
    this.responsesOfCode = [...Array.from({ length: table.values }, (_, entry) => [entry]), ...table.sets];
    const byRow = (items) => items && new Map(table.live.map((row, place) => [row, items[place]]));
    this.labels = byRow(table.labels);
    this.finishing = byRow(table.finishing);
    this.guesses = table.hasGuesses ? byRow(table.live.map((_, place) => table.queries + place)) : null;
  }

  /** The responses that a row may give. */
  cell(question, row) {
    if (question >= this.queries) return [this.guesses.get(row) === question ? this.key.yes : this.key.no];
    return this.responsesOfCode[this.codes[question * this.rows + row]];
  }

  /** The responses that some of these rows may give, in the table's order. */
  responses(question, rows) {
    const given = new Set(rows.flatMap((row) => this.cell(question, row)));
    if (question >= this.queries) return [this.key.yes, this.key.no].filter((response) => given.has(response));
    return [...given].sort((a, b) => a - b);
  }

  allowing(question, response, rows) {
    return rows.filter((row) => this.cell(question, row).includes(response));
  }

  finishes(question, response, row) {
    if (question >= this.queries) return response === this.key.yes;
    return this.finishing !== null && response >= this.finishing.get(row);
  }

  /** Whether the goal is reached for these live rows. */
  isSettled(live) {
    if (this.labels === null) return live.length === 0;
    return live.every((row) => this.labels.get(row) === this.labels.get(live[0]));
  }

  /** Whether the goal is reached or, with uncertain cells, no query at all is sure to remove a row. */
  isDone(live) {
    if (this.isSettled(live)) return true;
    if (this.labels === null) return false;
    for (let query = 0; query < this.queries; query++) {
      if (this.effect(query, live).removed > 0) return false;
    }
    return true;
  }

  /** How many live rows a question is sure to remove, and how many it finishes. A block of one label is removed. */
  effect(question, live) {
    const blocks = new Map();
    let largest = 0;
    let finished = 0;
    for (const row of live) {
      const label = this.labels === null ? MIXED : this.labels.get(row);
      for (const response of this.cell(question, row)) {
        if (this.finishes(question, response, row)) {
          finished++;
          continue;
        }
        if (!blocks.has(response)) blocks.set(response, { size: 0, label });
        const block = blocks.get(response);
        block.size++;
        if (block.label !== label) block.label = MIXED;
        if (block.label === MIXED) largest = Math.max(largest, block.size);
      }
    }
    return { removed: live.length - largest, finished };
  }

  /** Greedy's question among those that `isOpen` allows, or null if none is sure to remove a row. */
  greedyQuestion(live, isOpen) {
    const candidates = this.allQueries.filter(isOpen);
    if (this.guesses !== null) {
      const guessed = live.find((row) => isOpen(this.guesses.get(row)));
      if (guessed !== undefined) candidates.push(this.guesses.get(guessed));
    }
    let best = { question: null, removed: 0, finished: 0, cost: 1n };
    for (const question of candidates) {
      const { removed, finished } = this.effect(question, live);
      if (removed === 0) continue;
      const cost = BigInt(this.key.questions[question].cost);
      const lead = BigInt(removed) * best.cost - BigInt(best.removed) * cost;
      if (lead > 0n || (lead === 0n && finished > best.finished)) best = { question, removed, finished, cost };
    }
    return best.question;
  }
}

function decodeBitPlanes(planes, cells) {
  const codes = planes.length <= 8 ? new Uint8Array(cells) : new Uint32Array(cells);
  planes.forEach((plane, bit) => {
    const bytes = atob(plane);
    for (let cell = 0; cell < cells; cell++) {
      codes[cell] |= ((bytes.charCodeAt(cell >> 3) >> (7 - (cell & 7))) & 1) << bit;
    }
  });
  return codes;
}
