// Building the page. Strings only ever become text nodes, so nothing from a task, a model or a screen is markup.
export const byId = (id) => document.getElementById(id);

/** An element. `on…` attributes are listeners; empty attributes and children are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h('button', { type: 'button', onclick, ...attributes }, label);
}

/** Leaves the same text alone, so that a screen reader does not say it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A modal dialog that closes by its button, by Escape and by a click outside. */
export function dialog(id, title, ...content) {
  const close = button('Close', () => element.close(), { class: 'quiet' });
  const header = h('header', {}, h('h2', { id: `${id}-title` }, title), close);
  const element = h('dialog', { id, 'aria-labelledby': `${id}-title`, closedby: 'any' }, header, ...content);
  document.body.append(element);
  return element;
}
