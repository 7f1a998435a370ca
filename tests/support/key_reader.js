// A reader of a key's page, who only looks at it and presses its controls.
window.reader = (() => {
  const byId = (id) => document.getElementById(id);
  const texts = (selector, root = document) => [...root.querySelectorAll(selector)].map((each) => each.textContent);
  const press = (button) => {
    if (!button.checkVisibility() || button.disabled) throw new Error(`cannot press ${button.textContent}`);
    button.click();
  };
  const type = (id, text) => {
    byId(id).value = text;
    byId(id).dispatchEvent(new Event("input"));
  };
  const showAll = () => {
    for (const id of ["show-all", "all-responses"]) if (byId(id).checkVisibility()) press(byId(id));
  };

  const look = () => {
    showAll();
    return {
      state: byId("card").classList[1],
      heading: byId("question").textContent,
      responses: texts("#responses button"),
      names: texts("#remaining li").sort(),
      isOffTree: byId("off-tree").checkVisibility(),
      total: byId("answers").checkVisibility() ? byId("total").textContent : "",
      isRefused: byId("error").textContent !== "",
    };
  };
  const actions = {
    answer(response) {
      showAll();
      press([...byId("responses").children].find((button) => button.textContent === response));
    },
    measure(number) {
      type("measurement", number);
      press(byId("measure").querySelector("button"));
    },
    choose(name, text) {
      byId("others").open = true;
      if (byId("other-filter").checkVisibility()) type("other-filter", name);
      press([...byId("other-list").children].find((button) => button.firstChild.textContent === text));
    },
    press: (id) => press(byId(id)),
  };

  /** Every way through the page for a row, by its responses to each question: the answers, and the last sight. */
  const follow = (responses, answers = []) => {
    const sight = look();
    if (sight.state !== "asking") return [[answers, sight]];
    const own = responses.get(sight.heading) ?? [];
    if (own.length === 0) throw new Error(`no answer to ${sight.heading}`);
    return own.flatMap((response) => {
      actions.answer(sight.responses.includes(response) ? response : "anything else");
      const ends = follow(responses, [...answers, [sight.heading, response]]);
      actions.press("back");
      return ends;
    });
  };

  return {
    look,
    follow: (rows) => rows.map((pairs) => follow(new Map(pairs))),
    play: (moves) =>
      moves.map(([action, ...details]) => {
        actions[action](...details);
        return look();
      }),
    steps: () =>
      [...document.querySelectorAll(".steps > li")].map((step) => [
        Number(step.querySelector(".number").textContent),
        step.querySelector("h3 bdi").textContent,
        [...step.querySelectorAll("li")].map((lead) => {
          const link = lead.querySelector("a");
          const target = link && document.querySelector(link.getAttribute("href"));
          return [
            texts("em", lead),
            target && Number(target.querySelector(".number").textContent),
            texts("strong", lead)[0] ?? null,
            lead.lastElementChild.textContent.trim(),
          ];
        }),
      ]),
  };
})()
