// A first click often changes what is under the pointer: Stop gives way to New task, and Take over to Hand back.
// The rest of a double click counts only on the same control, and only while that still says the same.
const controlOf = (/** @type {Event} */ { target }) =>
  (target instanceof Element && target.closest('button, a, summary')) || undefined;

export function guardDoubleClicks() {
  /** @type {{ control?: Element, label?: string }} */
  let first = {};
  /** From the press of a click that is being dropped until the next press or key. */
  let isDropping = false;
  const drop = (/** @type {Event} */ event) => {
    if (!isDropping) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const judge = (/** @type {MouseEvent} */ event) => {
    // A click by key or by script has no count.
    if (event.detail === 0) return;
    const control = controlOf(event);
    const label = control?.textContent;
    if (event.detail === 1 && event.type === 'mousedown') first = { control, label };
    isDropping = event.detail > 1 && (control !== first.control || label !== first.label);
    // A button that went down on the live screen must come up again, whatever is under it now.
    if (event.type !== 'mouseup' || first.control) drop(event);
  };
  for (const type of /** @type {const} */ (['mousedown', 'mouseup', 'click']))
    addEventListener(type, judge, { capture: true });
  // A click beside a dialog closes it, also the second half of the double click that opened it.
  addEventListener('cancel', drop, { capture: true });
  addEventListener('keydown', () => (isDropping = false), { capture: true });
}
