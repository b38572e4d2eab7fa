// The "Report this" button in a preview, and pointing at what is wrong.
// Styles are set through the CSSOM, which a content security policy allows.
import { isHidden, tidy, within } from "./roles.js";

const PRESSES = ["pointerdown", "pointerup", "mousedown", "mouseup", "touchstart", "touchend", "click", "dblclick"];
const MOVES = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const NOTICE_MS = 8000;
const BUTTON = "padding: 6px 12px; border: 1px solid #fff; border-radius: 6px; background: #3552c9; color: #fff; font: inherit; font-weight: 600; cursor: pointer";

function make(tag, style, text = "") {
  const element = document.createElement(tag);
  element.style.cssText = style;
  element.textContent = text;
  return element;
}

// `report` is given the element, or nothing, and resolves to what the reviewer is told.
export function offerReport(report, signal) {
  const host = make("reviewhub-probe", "all: initial !important; display: contents !important");
  const layer = make("aside", "inset: 0; width: auto; height: auto; padding: 0; border: 0; overflow: hidden; background: none; pointer-events: none; font: 13px/1.4 system-ui, sans-serif");
  const outline = make("div", "position: fixed; border-radius: 2px; outline: 3px solid #e0218a; outline-offset: 2px; pointer-events: none");
  const bar = make("div", "position: fixed; bottom: 12px; left: 12px; display: flex; align-items: center; gap: 2px; max-width: calc(100% - 24px); border-radius: 6px; background: #1a1f29; color: #fff; pointer-events: auto");
  const status = make("span", "");
  const [start, skip, cancel, aside] = ["Report this", "Skip", "Cancel", "⇄"].map((text) => make("button", BUTTON, text));
  layer.popover = "manual";
  layer.ariaLabel = "ReviewHub";
  aside.ariaLabel = aside.title = "Move to the other side";
  aside.style.cssText += "; padding: 6px; border-color: transparent; background: none";
  status.role = "status";
  bar.append(start, status, skip, cancel, aside);
  layer.append(outline, bar);
  host.attachShadow({ mode: "open" }).append(layer);

  let isPointing = false;
  let chosen, timer;

  function show(pointing, text = "") {
    isPointing = pointing;
    clearTimeout(timer);
    start.hidden = pointing;
    skip.hidden = cancel.hidden = !pointing;
    status.textContent = text;
    status.style.padding = text && "4px 8px";
    // The layer takes the pointer, so that the page sees no press and disabled controls can be chosen.
    layer.style.pointerEvents = pointing ? "auto" : "none";
    layer.style.cursor = "crosshair";
  }

  function choose(element) {
    chosen = element;
    outline.hidden = !element?.isConnected;
    if (outline.hidden) return;
    const box = element.getBoundingClientRect();
    for (const side of ["left", "top", "width", "height"]) outline.style[side] = `${box[side]}px`;
  }

  // The outline stays until the next press in the page, so that a capture shows it.
  async function finish(element) {
    choose(element);
    show(false, "Drafting…");
    show(false, await report(element));
    timer = setTimeout(show, NOTICE_MS, false);
  }

  function stop() {
    show(false);
    choose();
  }

  function elementAt({ clientX, clientY }, root = document) {
    const found = root.elementsFromPoint(clientX, clientY).find((each) => each !== host && each.getRootNode() === root);
    return (found?.shadowRoot && elementAt({ clientX, clientY }, found.shadowRoot)) || found;
  }

  function move(by) {
    const hasWords = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && tidy(node.data));
    const stops = within(document.body).filter((each) => (hasWords(each) || each.matches("input, select, textarea, img, button")) && !isHidden(each));
    const next = stops.at((Math.max(stops.indexOf(chosen), by < 0 ? 0 : -1) + by) % stops.length);
    next?.scrollIntoView({ block: "nearest" });
    choose(next);
    show(true, `${tidy(next?.innerText).slice(0, 60) || next?.localName}. Press Enter to choose it.`);
  }

  const actions = new Map([
    [start, () => (choose(), show(true, "Point at what is wrong, or use the arrow keys and Enter."))],
    [skip, () => finish()],
    [cancel, stop],
    [aside, () => Object.assign(bar.style, bar.style.left ? { left: "", right: "12px" } : { left: "12px", right: "" })],
  ]);
  // Before the page's own listeners, so that a menu which closes on an outside press stays open.
  const on = (type, task) => addEventListener(type, task, { capture: true, signal });

  for (const type of PRESSES) {
    on(type, (event) => {
      if (!event.composedPath().includes(host)) return type === "pointerdown" && choose();
      event.stopImmediatePropagation();
      if (type === "mousedown" || type === "click") event.preventDefault();
      if (type !== "click" || !event.isTrusted) return;
      const [target] = event.composedPath();
      if (actions.has(target)) actions.get(target)();
      else if (target === layer) finish(elementAt(event));
      if (!event.detail) (isPointing ? skip : start).focus();
    });
  }
  on("pointermove", (event) => isPointing && choose(elementAt(event)));
  on("scroll", () => choose(chosen));
  on("keydown", (event) => {
    if (!isPointing || !event.isTrusted) return;
    event.stopImmediatePropagation();
    const isOnCancel = event.composedPath()[0] === cancel;
    if (event.key in MOVES) move(MOVES[event.key]);
    else if (event.key === "Escape") stop();
    else if (event.key === "Enter" && !isOnCancel) finish(chosen);
    else return;
    event.preventDefault();
    if (!isPointing && host.shadowRoot.activeElement) start.focus();
  });

  // A modal dialog makes all outside it inert, so the button moves into it.
  function mount() {
    const parent = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
    if (document.readyState === "loading" || host.parentNode === parent) return;
    parent.append(host);
    layer.showPopover();
  }
  const mounting = setInterval(mount, 250);
  signal.addEventListener("abort", () => (clearInterval(mounting), host.remove()));
  stop();
  mount();
  return { isOurs: (event) => isPointing || event.composedPath().includes(host) };
}
