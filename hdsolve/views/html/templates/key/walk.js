// One pass through the key. It follows the rules of `hdsolve ask`, and knows nothing of the page.
//
// A state is never changed, so going back is dropping the last one. Its fields are:
//   question      what to ask now, or null at the end;
//   planned       what the key or greedy would ask, which differs if the reader chose a question;
//   place         {step} or {finding} in the key, or null once the walk has left it;
//   fitting, live the rows that fit every answer, and those that are not finished; null without a table;
//   measurements  the numbers that were typed, by column;
//   skipped       the subjects of the questions that were skipped;
//   event         what led here: {question, response, isImplied}, or {question, isSkip}.

class KeyWalk {
  constructor(key) {
    this.key = key;
    this.table = key.table === null ? null : new KeyTable(key);
    this.given = (key.table?.given ?? []).map(([question, response]) => ({ question, response }));
    this.states = [];
    let fitting = null;
    if (this.table !== null) {
      fitting = Array.from({ length: this.table.rows }, (_, row) => row);
      for (const { question, response } of this.given) fitting = this.table.allowing(question, response, fitting);
    }
    const live = key.table?.live ?? null;
    this.enter({ place: key.start, fitting, live, measurements: new Map(), skipped: new Set(), event: null });
  }

  get state() {
    return this.states.at(-1);
  }

  /** The answers and the skips so far. */
  get events() {
    return this.states.map((state) => state.event).filter((event) => event !== null);
  }

  get answers() {
    return this.events.filter((event) => !event.isSkip);
  }

  get givenAndAnswers() {
    return [...this.given, ...this.answers];
  }

  /** The cost so far, in units of 1 / `key.costDenominator`. */
  get cost() {
    return this.answers.reduce((sum, { question }) => sum + BigInt(this.key.questions[question].cost), 0n);
  }

  /** The responses that the current question may still get. */
  get responses() {
    const { question, place, fitting } = this.state;
    if (question === null) return [];
    if (this.table !== null) return this.table.responses(question, fitting);
    return this.key.steps[place.step].leads.flatMap((lead) => lead.responses);
  }

  /** Whether the walk has ended only because the questions that would help were skipped. */
  get isCutShort() {
    return this.state.question === null && this.table !== null && !this.table.isDone(this.state.live);
  }

  /** The answer with the largest response. A table lists its responses in ascending order. */
  get bestAnswer() {
    const answers = this.givenAndAnswers;
    return answers.reduce((best, answer) => (answer.response > best.response ? answer : best), answers[0]);
  }

  get answered() {
    return new Set(this.givenAndAnswers.map((answer) => answer.question));
  }

  /** The questions that have no answer yet, but for the guesses of rows that are ruled out. */
  get unanswered() {
    const answered = this.answered;
    const guesses = this.table.guesses === null ? [] : this.state.live.map((row) => this.table.guesses.get(row));
    return [...this.table.allQueries, ...guesses].filter((question) => !answered.has(question));
  }

  /** The findings that the key may still reach. */
  get findingsAhead() {
    const findings = new Set();
    const seen = new Set();
    const waiting = [this.state.place];
    while (waiting.length > 0) {
      const { step, finding } = waiting.pop();
      if (finding !== undefined) {
        findings.add(this.key.findings[finding]);
      } else if (!seen.has(step)) {
        seen.add(step);
        for (const lead of this.key.steps[step].leads) waiting.push(lead);
      }
    }
    return [...findings].reverse();
  }

  answer(response) {
    this.advance(response, false);
    this.answerImplied();
  }

  /** Answer a threshold with the measurement itself. Returns why it is refused, or null. */
  measure(number) {
    const { column } = this.key.questions[this.state.question];
    for (const { question, response } of this.givenAndAnswers) {
      const earlier = this.key.questions[question];
      if (earlier.column === column && this.responseTo(question, number) !== response) {
        return `That does not fit the earlier answer “${this.key.responses[response]}” to “${earlier.name}”.`;
      }
    }
    const response = this.responseTo(this.state.question, number);
    if (!this.responses.includes(response)) return `No ${this.key.nouns.row} fits that after the earlier answers.`;
    const measurements = new Map(this.state.measurements).set(column, number);
    // A column that was skipped has been measured after all.
    const skipped = new Set([...this.state.skipped].filter((subject) => subject !== column));
    this.advance(response, false, { measurements, skipped });
    this.answerImplied();
    return null;
  }

  /** Go on without the current question. One of the reader's own is only withdrawn. */
  skip() {
    const { question, planned } = this.state;
    if (question !== planned) {
      this.choose(planned);
      return;
    }
    const skipped = new Set(this.state.skipped).add(this.subjectOf(question));
    this.enter({ ...this.state, place: null, skipped, event: { question, isSkip: true } });
    this.answerImplied();
  }

  /** Make a question of the reader's own the current one. */
  choose(question) {
    this.states[this.states.length - 1] = { ...this.state, question };
  }

  get canGoBack() {
    return this.states.length > 1 || this.state.question !== this.state.planned;
  }

  /** Take back the choice of a question, or else the last answer or skip and all that followed from it. */
  back() {
    if (this.state.question === this.state.planned) {
      while (this.state.event.isImplied) this.states.pop();
      this.states.pop();
    }
    this.choose(this.state.planned);
  }

  /** What must be looked at to answer a question: for a threshold its column, and otherwise the question itself. */
  subjectOf(question) {
    return this.key.questions[question].column ?? question;
  }

  responseTo(question, number) {
    return isAtMost(number, parseNumber(this.key.questions[question].atMost)) ? this.key.yes : this.key.no;
  }

  answerImplied() {
    while (this.state.question !== null) {
      const { question, measurements } = this.state;
      const number = measurements.get(this.key.questions[question].column);
      if (number === undefined) return;
      const response = this.responseTo(question, number);
      if (!this.responses.includes(response)) return;
      this.advance(response, true);
    }
  }

  advance(response, isImplied, changes = {}) {
    const { question, planned, place } = this.state;
    let { fitting, live } = this.state;
    if (this.table !== null) {
      fitting = this.table.allowing(question, response, fitting);
      live = this.table.allowing(question, response, live);
      live = live.filter((row) => !this.table.finishes(question, response, row));
    }
    let next = null;
    if (place !== null && question === planned) {
      const leads = this.key.steps[place.step].leads;
      // A response with no lead of its own takes the last, which is that of "anything else".
      next = leads.find((lead) => lead.responses.includes(response)) ?? leads.at(-1);
    }
    this.enter({ ...this.state, ...changes, place: next, fitting, live, event: { question, response, isImplied } });
  }

  enter(state) {
    this.states.push(state);
    const planned = this.plan(state);
    this.states[this.states.length - 1] = { ...state, planned, question: planned };
  }

  plan({ place, live, skipped }) {
    if (place !== null) return place.step === undefined ? null : this.key.steps[place.step].question;
    if (this.table.isDone(live)) return null;
    const answered = this.answered;
    const isOpen = (question) => !answered.has(question) && !skipped.has(this.subjectOf(question));
    return this.table.greedyQuestion(live, isOpen);
  }
}
