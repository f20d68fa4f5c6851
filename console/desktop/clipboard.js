// The desktop's clipboard, through a text area, which needs no permission from the browser.
import { request } from '../lib/api.js';
import { button, byId, dialog, h } from '../lib/dom.js';
import { withShortcut } from '../lib/shortcuts.js';
import { reporting, toast } from '../lib/toast.js';

export function mountClipboard() {
  const area = h('textarea', { 'aria-label': 'Clipboard text', rows: 8, spellcheck: 'false', autofocus: true });
  const read = reporting(async () => {
    const before = area.value;
    const text = await (await request('GET', 'v1/clipboard')).text();
    if (!box.open || area.value !== before) return; // What the person has typed meanwhile wins.
    area.value = text;
    area.select();
  });
  const write = reporting(async () => {
    await request('PUT', 'v1/clipboard', area.value, { 'content-type': 'text/plain; charset=utf-8' });
    box.close();
    toast('The text is on the desktop’s clipboard.');
  });
  const copy = async () => {
    area.select();
    try {
      await navigator.clipboard.writeText(area.value);
      toast('Copied.');
    } catch {
      toast('The text is selected. Press Ctrl+C or ⌘C to copy it.');
    }
  };
  const box = dialog(
    'clipboard',
    'Clipboard',
    h('p', { class: 'hint' }, 'This is the desktop’s clipboard. Copy from it, or paste your own text and send it.'),
    area,
    h(
      'footer',
      {},
      button('Read again', read),
      button('Copy', copy),
      button('Send to the desktop', write, { class: 'primary' }),
    ),
  );
  const open = () => {
    box.showModal();
    return read();
  };
  // It may have held a password.
  box.addEventListener('close', () => {
    if (!box.open) area.value = '';
  });
  byId('tools').append(withShortcut('C', 'Open the clipboard', button('Clipboard', open, { class: 'quiet' })));
}
