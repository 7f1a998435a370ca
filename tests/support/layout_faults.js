// What a reader would stumble on in the page as it is laid out now, as a list of sentences.
(() => {
  const LEAST_TAP_TARGET = 25;
  const SLACK = 1.5;
  const faults = [];
  const describe = (element) =>
    `<${element.localName} class="${element.getAttribute("class") ?? ""}"> ${element.textContent.trim().slice(0, 50)}`;
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

  // A box that scrolls has a cue if its aria-describedby names visible words.
  const hasScrollCue = (box) => {
    const cue = document.getElementById(box.getAttribute("aria-describedby"));
    return cue !== null && isShown(cue) && cue.innerText.trim() !== "";
  };
  // Text that is cut has a cue if it ends in an ellipsis, and a title holds the rest.
  const hasCutCue = (box, style) => style.textOverflow === "ellipsis" && box.closest("[title]") !== null;

  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) {
    faults.push(`The page is ${root.scrollWidth} px wide in a window of ${root.clientWidth}.`);
  }
  for (const element of document.body.querySelectorAll("*")) {
    if (!(element instanceof HTMLElement) || !isShown(element)) continue;
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isControl = element.matches("a[href], button, summary, input, select");
    if (isControl && Math.min(box.width, box.height) < LEAST_TAP_TARGET) {
      faults.push(`A tap target is ${box.width.toFixed(0)} by ${box.height.toFixed(0)} px: ${describe(element)}`);
    }
    const hasOwnText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasOwnText && box.left + scrollX < -SLACK && element.closest("[aria-describedby]") === null) {
      faults.push(`Text starts left of the page: ${describe(element)}`);
    }
    if (element.matches("input, select")) continue;
    const axes = [
      [style.overflowX, element.scrollWidth - element.clientWidth],
      [style.overflowY, element.scrollHeight - element.clientHeight],
    ];
    for (const [overflow, excess] of axes) {
      if (overflow === "visible" || excess <= SLACK) continue;
      const scrolls = overflow === "auto" || overflow === "scroll";
      if (scrolls ? !hasScrollCue(element) : !hasCutCue(element, style)) {
        faults.push(`${excess} px are ${scrolls ? "scrolled away" : "cut off"} with no cue: ${describe(element)}`);
      }
    }
  }
  return faults;
})()
