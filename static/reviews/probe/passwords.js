// Knows which fields are, or ever were, passwords, so that nothing reads them.
import { labelsOf, within } from "./roles.js";

const HINTS = /password|one-time-code|cc-number|cc-csc/i;
const NAMES = /pass(word|wd|code|phrase|wort)|pwd|secret/i;
const fields = new WeakSet();
const roots = new WeakSet();
// "Show password" may put a new field in the old one's place, with the same id, name or label.
const marks = new Set();
let onFound;

const marksOf = (field) => [field.id, field.name, field.placeholder, ...labelsOf(field)].filter(Boolean);
const inputsIn = (nodes) =>
  [...nodes].flatMap((node) => (node.localName === "input" ? [node] : [...(node.querySelectorAll?.("input") ?? [])]));
const looksSecret = (field) =>
  field.type === "password" ||
  HINTS.test(field.getAttribute("autocomplete")) ||
  /disc|circle|square/.test(getComputedStyle(field).webkitTextSecurity) ||
  marksOf(field).some((mark) => marks.has(mark) || NAMES.test(mark));

function remember(field) {
  if (fields.has(field)) return;
  fields.add(field);
  for (const mark of marksOf(field)) marks.add(mark);
  onFound(field, [...marks]);
}

function review(changes) {
  const isPassword = (field) => fields.has(field) || field.type === "password";
  const lostOne = new Set(changes.filter((each) => inputsIn(each.removedNodes).some(isPassword)).map((each) => each.target));
  for (const { target, oldValue, attributeName, addedNodes } of changes) {
    if (attributeName && (HINTS.test(oldValue) || target.type === "password")) remember(target);
    const added = inputsIn(addedNodes);
    for (const field of added) if (isPassword(field) || (lostOne.has(target) && added.length === 1)) remember(field);
  }
}

const observer = new MutationObserver(review);

// An observer does not see into shadow roots, so each is looked for before a press can change it.
export function findPasswords() {
  const elements = within(document);
  for (const root of [document, ...elements.map((each) => each.shadowRoot)]) {
    if (!root || roots.has(root)) continue;
    roots.add(root);
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ["type", "autocomplete"], attributeOldValue: true });
  }
  for (const each of elements) if (each.localName === "input" && each.type === "password") remember(each);
}

export function watchPasswords(earlierMarks, found) {
  for (const mark of earlierMarks) marks.add(mark);
  onFound = found;
  findPasswords();
}

export function isSecret(field) {
  review(observer.takeRecords());
  if (looksSecret(field)) remember(field);
  return fields.has(field);
}
