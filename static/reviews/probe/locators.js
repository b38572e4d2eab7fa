// Gives an element a locator that Playwright resolves to it alone: a list of parts, outermost first.
// reviewhub/reviews/domain/recordings.py says what each part means.
import { UNKNOWN, isHidden, isNamedByContent, labelsOf, lineage, nameOf, roleOf, textOf, tidy, within } from "./roles.js";

const LONGEST_NAME = 100;
const ITEMS = /^(listitem|row|article|group)$/;
const isUsable = (text) => text && text.length <= LONGEST_NAME && !text.includes(UNKNOWN);
const hasOwnText = (element, text) =>
  tidy(textOf(element)) === text && ![...element.children].some((child) => tidy(textOf(child)) === text);

const MATCHES = {
  test_id: (element, { value }) => element.getAttribute("data-testid") === value,
  role: (element, { value, name, has_text }) =>
    roleOf(element) === value &&
    (!has_text || tidy(textOf(element)).toLowerCase().includes(has_text.toLowerCase())) &&
    !isHidden(element) &&
    (!name || nameOf(element) === name),
  label: (element, { value }) => labelsOf(element).includes(value),
  placeholder: (element, { value }) => element.getAttribute("placeholder") === value,
  text: (element, { value }) => !element.closest("head") && hasOwnText(element, value),
  tag: (element, { value }) => element.localName === value,
  id: (element, { value }) => element.id === value,
};
// An id with a digit or a colon is likely made anew by each build or for each row.
const STEADY_ID = /^[a-z][a-z_-]*$/i;
const find = (part, scope) => within(scope).filter((each) => MATCHES[part.by](each, part));
const isCounted = (locator) => locator.some((part) => "nth" in part);

// Best first, in Playwright's order.
function namesFor(element, byContent) {
  const role = roleOf(element);
  const name = role && (byContent || !isNamedByContent(element)) && nameOf(element);
  return [
    { by: "test_id", value: element.getAttribute("data-testid") },
    isUsable(name) && { by: "role", value: role, name },
    { by: "label", value: labelsOf(element)[0] },
    { by: "placeholder", value: element.getAttribute("placeholder") },
    byContent && !element.isContentEditable && { by: "text", value: tidy(textOf(element)) },
  ].filter((part) => part && isUsable(part.value) && MATCHES[part.by](element, part));
}

// A row or a card goes by its heading, or else by its first words.
function namesForContainer(element) {
  const role = roleOf(element);
  const parts = namesFor(element, false);
  if (ITEMS.test(role)) {
    const inside = within(element).filter((each) => !each.isContentEditable && tidy(textOf(each)));
    const title = inside.find((each) => roleOf(each) === "heading") ?? inside.find((each) => !each.children.length);
    const has_text = title && tidy(textOf(title));
    if (isUsable(has_text)) parts.push({ by: "role", value: role, has_text });
  } else if (/^(dialog|main|navigation|search|table)$/.test(role)) parts.push({ by: "role", value: role });
  return parts;
}

// A value that follows its label, as in a list of sums.
function afterLabel(element) {
  const label = element.previousElementSibling;
  if (!label || !(label.matches("dt, th") || element.parentNode.children.length === 2) || /\d/.test(textOf(label))) return;
  const named = byOwnText(label);
  if (named) return [...named, { by: "next", value: element.localName }];
}

// By what it says, if that tells it from all others.
export function byOwnText(element) {
  const locator = locate(element, { only: ({ by, name }) => by === "text" || name === tidy(textOf(element)) });
  const { by, name } = locator.at(-1);
  if (!isCounted(locator) && (by === "text" || name)) return locator;
}

// Words near the element, outside its own row or box. While they are there, the page has not just broken.
export function landmarkOf(element) {
  const wordsIn = (root) => within(root).filter((each) => !each.children.length && tidy(textOf(each)) && each.checkVisibility());
  const around = lineage(element);
  const box = element.closest("dialog, [role=dialog], [role=alert], li, tr");
  const own = box ?? around.findLast((each, index) => !index || (each !== document.body && wordsIn(each).length <= 2 && each.parentNode !== document));
  for (const scope of lineage(own).slice(1)) {
    const others = wordsIn(scope).filter((each) => !lineage(each).includes(own) && !/\d/.test(textOf(each)));
    for (const each of others.slice(0, 10)) {
      const locator = byOwnText(each);
      if (locator) return locator;
    }
  }
}

// Without `byContent` the element's own text is not used, so it is still found once that is put right.
export function locate(element, { byContent = true, only = () => true } = {}) {
  const own = byContent ? "" : tidy(textOf(element));
  const isApart = ({ by, value, name, has_text }) =>
    !own || ![name, has_text, by === "label" && value].some((words) => words && (words.includes(own) || (words === has_text && own.includes(words))));
  const unique = (parts, target, scope) =>
    parts.find((part) => {
      const found = find(part, scope);
      return found.length === 1 && found[0] === target;
    });

  const names = namesFor(element, byContent).filter(isApart).filter(only);
  if (!byContent && STEADY_ID.test(element.id) && isUsable(element.id)) names.push({ by: "id", value: element.id });
  const alone = unique(names, element, document);
  if (alone) return [alone];
  const labelled = !byContent && afterLabel(element);
  if (labelled) return labelled;

  let nearest;
  for (const container of lineage(element).slice(1)) {
    const outer = unique(namesForContainer(container).filter(isApart), container, document);
    if (!outer) continue;
    const inner = unique(names, element, container);
    if (inner) return [outer, inner];
    nearest = { outer, container };
    break;
  }

  const role = { by: "role", value: roleOf(element) };
  const part = names[0] ?? (role.value && MATCHES.role(element, role) ? role : { by: "tag", value: element.localName });
  const alike = find(part, nearest?.container ?? document);
  const counted = alike.length > 1 ? { ...part, nth: alike.indexOf(element), ...(!byContent && { among: alike.length }) } : part;
  return nearest ? [nearest.outer, counted] : [counted];
}
