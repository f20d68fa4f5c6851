// The desktop's ~/files: browse, download, and upload by the picker or by a drop anywhere on the page.
import { call, failureOf, request } from '../lib/api.js';
import { button, byId, dialog, h } from '../lib/dom.js';
import { formatBytes, formatMoment } from '../lib/format.js';
import { withShortcut } from '../lib/shortcuts.js';
import { state } from '../lib/store.js';
import { reporting, toast } from '../lib/toast.js';
/** @import { FolderEntry } from '../../protocol/queries.ts' */

const top = ['files'];
const keptDownloadMs = 60_000;
let folder = top;

/** @type {(path: string[]) => `v1/files/${string}`} */
const urlOf = (path) => `v1/files/${path.map(encodeURIComponent).join('/')}`;

const place = h('p', { class: 'place', tabindex: -1 });
const list = h('ul', { class: 'rows' });
const picker = h('input', { type: 'file', multiple: true, hidden: true });
const box = dialog(
  'files',
  'Files',
  place,
  list,
  h(
    'footer',
    {},
    h('p', { class: 'hint' }, 'Or drop files on the page. A file of the same name is replaced.'),
    picker,
    button('Upload…', () => picker.click(), { class: 'primary', autofocus: true }),
  ),
);

/** @type {(label: string, path: string[]) => HTMLElement} */
function folderLink(label, path) {
  const enter = reporting(async () => {
    await show(path);
    place.focus();
  });
  return button(label, enter, { class: 'link' });
}

/** A plain link would fail in the browser's list of downloads, with no reason. */
const download = reporting(async (/** @type {string[]} */ path) => {
  const name = path.at(-1);
  toast(`Fetching ${name}…`);
  try {
    const href = URL.createObjectURL(await (await request('GET', urlOf(path))).blob());
    h('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), keptDownloadMs);
    toast(`Downloaded ${name}.`);
  } catch (error) {
    const { status, message } = failureOf(error);
    const reason = {
      404: 'It is no longer there.',
      413: `It is larger than ${state.offer?.maxFileMegabytes} MB. Take it from the folder that the desktop shares as ~/files.`,
    }[status];
    if (status === 404) await show(folder).catch(() => show(top));
    throw new Error(`${name} was not downloaded. ${reason ?? message}`);
  }
});

/** @type {(entry: FolderEntry, parent: string[]) => HTMLElement} */
function row({ name, type, bytes, modifiedAt }, parent) {
  const path = [...parent, name];
  if (type === 'folder') return h('li', {}, folderLink(`${name}/`, path));
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    void download(path);
  };
  const label = parent.length === 0 ? `~/${name}` : name;
  const link = type === 'file' ? h('a', { href: urlOf(path), download: name, onclick }, label) : name;
  return h('li', {}, link, h('small', {}, `${formatBytes(bytes)} · ${formatMoment(modifiedAt)}`));
}

/** Some apps start Save As in the home, so what is saved there is listed too. */
async function strayRows() {
  const { entries } = await call('GET', urlOf([]));
  return entries.filter(({ name, type }) => type === 'file' && !name.startsWith('.')).map((entry) => row(entry, []));
}

async function show(/** @type {string[]} */ path) {
  const { entries } = await call('GET', urlOf(path));
  const rows = [...entries.map((entry) => row(entry, path)), ...(path.length === top.length ? await strayRows() : [])];
  folder = path;
  place.textContent = `~/${path.join('/')}`;
  const up = path.length > top.length ? [h('li', {}, folderLink('Up one folder', path.slice(0, -1)))] : [];
  if (rows.length === 0) rows.push(h('li', { class: 'empty' }, 'No files here yet.'));
  list.replaceChildren(...up, ...rows);
}

/** One file that fails does not hold back the others. */
const upload = reporting(async (/** @type {File[]} */ files) => {
  if (files.length === 0) return;
  const into = box.open ? folder : top;
  const maxFileMegabytes = state.offer?.maxFileMegabytes ?? Infinity;
  const failures = [];
  for (const file of files) {
    toast(`Uploading ${file.name}…`);
    try {
      if (file.size > maxFileMegabytes * 2 ** 20) throw new Error(`It is larger than ${maxFileMegabytes} MB.`);
      // A dropped folder looks like a file until it is read.
      const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error('It is not a readable file.')));
      await request('PUT', urlOf([...into, file.name]), bytes, { 'content-type': 'application/octet-stream' });
    } catch (error) {
      failures.push(`${file.name} was not uploaded. ${failureOf(error).message}`);
    }
  }
  if (box.open) await show(folder);
  if (failures.length > 0) toast(failures.join(' '), 'bad');
  else toast(`Uploaded ${files.length > 1 ? `${files.length} files` : files[0]?.name} to ~/${into.join('/')}.`);
});

function onDrag(/** @type {DragEvent} */ event) {
  if (!event.dataTransfer?.types.includes('Files')) return;
  event.preventDefault();
  document.body.classList.toggle('dropping', event.type === 'dragover');
  if (event.type === 'drop') void upload([...event.dataTransfer.files]);
}

export function mountFiles() {
  picker.addEventListener('change', () => {
    void upload([...(picker.files ?? [])]);
    picker.value = '';
  });
  for (const type of /** @type {const} */ (['dragover', 'dragleave', 'drop'])) addEventListener(type, onDrag);
  const open = reporting(() => {
    box.showModal();
    return show(top);
  });
  byId('tools').append(withShortcut('U', 'Upload and download files', button('Files', open, { class: 'quiet' })));
}
