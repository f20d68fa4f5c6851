// Building the page. Strings only ever become text nodes, so nothing from a task, a model or a screen is markup.
/** @import { Attributes, Build, Content } from '../types.ts' */

/** @type {<Kind extends HTMLElement = HTMLElement>(id: string, kind?: new () => Kind) => Kind} */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`The page has no #${id} of the right kind.`);
  return /** @type {InstanceType<NonNullable<typeof kind>>} */ (element);
}

/** An element. `on…` attributes are listeners; empty attributes and children are left out. @type {Build} */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...children.flat().flatMap((child) => child || []));
  return element;
}

/** @type {(label: Content, onclick: () => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes) => h('button', { type: 'button', onclick, ...attributes }, label);

/** @type {(status: { label: string, tone: string }) => HTMLElement} */
export const pill = ({ label, tone }) => h('span', { class: 'pill', 'data-tone': tone }, label);

/** @type {(form: HTMLElement, send: () => unknown) => void} */
export function onSubmit(form, send) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    send();
  });
}

/** The task box, or the form that takes its place on a desktop that serves flows. */
export const mainField = () => byId(byId('calls').hidden ? 'words' : 'calls');

/** If it hides the focus, that goes to `mainField`. @type {(element: HTMLElement, hidden: boolean) => void} */
export function setHidden(element, hidden) {
  if (hidden && element.contains(document.activeElement)) mainField().focus();
  element.hidden = hidden;
}

/** Leaves the same text alone, so that a screen reader does not say it again. */
export function setText(/** @type {Element} */ element, /** @type {string} */ text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A modal dialog that closes by its button, by Escape and by a click outside.
 * @type {(id: string, title: string, ...content: Content[]) => HTMLDialogElement}
 */
export function dialog(id, title, ...content) {
  const close = button('Close', () => element.close(), { class: 'quiet' });
  const header = h('header', {}, h('h2', { id: `${id}-title` }, title), close);
  const element = h('dialog', { id, 'aria-labelledby': `${id}-title`, closedby: 'any' }, header, ...content);
  document.body.append(element);
  return element;
}
