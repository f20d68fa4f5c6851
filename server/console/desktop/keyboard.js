// A browser composes dead keys and input methods only in a text field, and noVNC listens on a canvas.
// So an unseen field holds the focus. It passes plain keys on to noVNC, and sends what was composed in it.
import keysyms from '../../novnc/core/input/keysymdef.js';
import { h } from '../lib/dom.js';

/** The `keyCode` of a key that an input method has taken. */
const composingKey = 229;

/** `canvas` gives noVNC's canvas, if it is connected, and `sendKey` presses and lifts a keysym. */
export function keyboardField(canvas, sendKey) {
  const onKey = (event) => {
    event.stopPropagation();
    const composes = event.isComposing || event.key === 'Dead' || event.keyCode === composingKey;
    if (composes && event.type === 'keydown') return;
    event.preventDefault();
    canvas()?.dispatchEvent(new KeyboardEvent(event.type, event));
  };
  const onText = ({ isComposing, target: field }) => {
    if (isComposing) return;
    for (const character of field.value.replaceAll(/\p{Cc}/gu, '')) sendKey(keysyms.lookup(character.codePointAt(0)));
    field.value = '';
  };
  return h('textarea', {
    'aria-label': 'Keys for the desktop',
    tabindex: -1,
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    onkeydown: onKey,
    onkeyup: onKey,
    oninput: onText,
    oncompositionend: onText,
  });
}
