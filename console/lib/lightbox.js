import { button, dialog, h } from './dom.js';
/** @import { Picture } from '../types.ts' */

/** @type {Picture[]} */
let pictures = [];
let index = 0;

const image = h('img');
const caption = h('p', { role: 'status' });
const previous = button('Previous', () => show(index - 1));
const next = button('Next', () => show(index + 1));
const box = dialog('lightbox', 'Screenshot', image, h('footer', {}, caption, previous, next));

box.addEventListener('keydown', ({ key }) => {
  const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: pictures.length - 1 }[key];
  if (wanted !== undefined) show(wanted);
});

function show(/** @type {number} */ wanted) {
  index = Math.max(0, Math.min(wanted, pictures.length - 1));
  const { url, label } = /** @type {Picture} */ (pictures[index]);
  Object.assign(image, { src: url, alt: label });
  caption.textContent = pictures.length > 1 ? `${index + 1} of ${pictures.length} · ${label}` : label;
  previous.hidden = next.hidden = pictures.length < 2;
}

/** Shows one of a list at full size. */
export function enlarge(/** @type {Picture[]} */ list, at = 0) {
  pictures = list;
  show(at);
  box.showModal();
}
