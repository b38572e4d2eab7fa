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
};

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

// Without `byContent` the element's own text is not used, so it is still found once that is put right.
export function locate(element, { byContent = true } = {}) {
  const find = (part, scope) => within(scope).filter((each) => MATCHES[part.by](each, part));
  const unique = (parts, target, scope) =>
    parts.find((part) => {
      const found = find(part, scope);
      return found.length === 1 && found[0] === target;
    });

  const names = namesFor(element, byContent);
  const alone = unique(names, element, document);
  if (alone) return [alone];

  let nearest;
  for (const container of lineage(element).slice(1)) {
    const outer = unique(namesForContainer(container), container, document);
    if (!outer) continue;
    const inner = unique(names, element, container);
    if (inner) return [outer, inner];
    nearest = { outer, container };
    break;
  }

  const role = { by: "role", value: roleOf(element) };
  const part = names[0] ?? (role.value && MATCHES.role(element, role) ? role : { by: "tag", value: element.localName });
  const alike = find(part, nearest?.container ?? document);
  const counted = alike.length > 1 ? { ...part, nth: alike.indexOf(element) } : part;
  return nearest ? [nearest.outer, counted] : [counted];
}
