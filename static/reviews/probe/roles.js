// Roles and accessible names, as far as naming an element needs them. No field's value is read.
const ROLES = {
  article: "article", aside: "complementary", blockquote: "blockquote", button: "button", dd: "definition",
  details: "group", dialog: "dialog", dt: "term", fieldset: "group", figure: "figure", li: "listitem",
  main: "main", menu: "list", meter: "meter", nav: "navigation", ol: "list", option: "option", output: "status",
  p: "paragraph", progress: "progressbar", search: "search", svg: "img", table: "table", textarea: "textbox",
  tr: "row", ul: "list",
};
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};
const NAMED_BY_CONTENT =
  /^(button|(grid)?cell|checkbox|(column|row)header|heading|link|menuitem\w*|option|radio|row|switch|tab|tooltip|treeitem)$/;
const HAS_VALUE = /^(textbox|searchbox|combobox|listbox|spinbutton|slider|progressbar|meter)$/;
const CAPTIONS = { fieldset: "legend", figure: "figcaption", svg: "title", table: "caption" };
// Stands in a name for a part that cannot be known, such as the value of a field inside a label.
export const UNKNOWN = "\0";

export const tidy = (text) => (text ?? "").replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
export const parentOf = (element) => element.parentElement ?? element.parentNode?.host;
export const lineage = (element) => (element ? [element, ...lineage(parentOf(element))] : []);

// Everything under `root`, with open shadow roots last, which is the order that Playwright counts in.
export function within(root) {
  const light = [...root.querySelectorAll("*")].filter((each) => each.localName !== "reviewhub-probe");
  return light.concat([root, ...light].flatMap((each) => (each.shadowRoot ? within(each.shadowRoot) : [])));
}

export function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (/^(head|script|style|noscript|reviewhub-probe)$/.test(node.localName)) return "";
  if (node.localName === "input" && /^(submit|button)$/.test(node.type)) return node.getAttribute("value") ?? "";
  return [...node.childNodes, ...(node.shadowRoot ? [node.shadowRoot] : [])].map(textOf).join("");
}

export function roleOf(element) {
  const tag = element.localName;
  const given = tidy(element.getAttribute("role")).split(" ")[0];
  if (given) return /^(none|presentation|generic)$/.test(given) ? "" : given;
  if (tag === "input") return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (tag === "img") return element.getAttribute("alt") === "" ? "" : "img";
  if (tag === "td") return element.closest("table")?.matches("[role$=grid]") ? "gridcell" : "cell";
  if (tag === "th") return { row: "rowheader", col: "columnheader" }[element.scope] ?? "";
  if (/^h[1-6]$/.test(tag)) return "heading";
  if (element.matches(":is(form, section):is([aria-label], [aria-labelledby])")) return tag === "form" ? "form" : "region";
  return ROLES[tag] ?? "";
}

export function isHidden(element) {
  if (lineage(element).some((each) => each.getAttribute("aria-hidden") === "true")) return true;
  if (getComputedStyle(element).display === "contents") return false;
  return !(element.closest("select") ?? element).checkVisibility({ visibilityProperty: true });
}

const labellers = (element) =>
  tidy(element.getAttribute("aria-labelledby")).split(" ").map((id) => element.getRootNode().getElementById(id)).filter(Boolean);

export function labelsOf(element) {
  if (labellers(element).length) return labellers(element).map(textOf).map(tidy);
  const given = tidy(element.getAttribute("aria-label"));
  return given ? [given] : [...(element.labels ?? [])].map(textOf).map(tidy);
}

export const isNamedByContent = (element) => NAMED_BY_CONTENT.test(roleOf(element)) && !labelsOf(element).length;
export const nameOf = (element) => tidy(alternative(element, new Set(), { isTarget: true }));

function alternative(element, seen, { isTarget, isLabel, showsHidden }) {
  if (seen.has(element) || (!isTarget && !showsHidden && isHidden(element))) return "";
  const asLabel = (labels) =>
    labels.map((label) => alternative(label, seen, { isLabel: true, showsHidden: isHidden(label) })).join(" ");
  const referred = isLabel ? "" : asLabel(labellers(element));
  if (tidy(referred)) return referred;
  seen.add(element);
  if (!isTarget && HAS_VALUE.test(roleOf(element))) return UNKNOWN;
  const attribute = (name) => tidy(element.getAttribute(name));
  if (attribute("aria-label")) return attribute("aria-label");
  if (element.matches("input:is([type=submit], [type=button], [type=reset])")) return attribute("value") || UNKNOWN;
  if (element.labels?.length) return asLabel([...element.labels]);
  if (element.matches("img, input[type=image]")) return attribute("alt") || attribute("title");
  if (element.matches("input[type=file]")) return UNKNOWN;
  if (element.matches("input, textarea, select")) return attribute("title") || attribute("placeholder");
  const caption = [...element.children].find((child) => child.localName === CAPTIONS[element.localName]);
  if (caption) return asLabel([caption]);
  const content = !isTarget || NAMED_BY_CONTENT.test(roleOf(element)) ? contentOf(element, seen, { isLabel, showsHidden }) : "";
  return (isTarget ? tidy(content) : content) || attribute("title");
}

function contentOf(element, seen, options) {
  const assigned = element.assignedNodes?.() ?? [];
  const parts = [...(assigned.length ? assigned : (element.shadowRoot ?? element).childNodes)].map((node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style")) return "";
    const text = alternative(node, seen, options);
    return getComputedStyle(node).display === "inline" && node.localName !== "br" ? text : ` ${text} `;
  });
  return generated(element, "::before") + parts.join("") + generated(element, "::after");
}

function generated(element, pseudo) {
  const { content, display } = getComputedStyle(element, pseudo);
  if (/^(none|normal|)$/.test(content) || display === "none") return "";
  const text = /^(?:.* \/ )?"([^"\\]*)"$/.exec(content)?.[1] ?? UNKNOWN;
  return display === "inline" ? text : ` ${text} `;
}
