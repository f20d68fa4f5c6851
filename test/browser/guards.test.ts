// --confirm and --secret on the browser route. The network's guards need the image, and are tested there.
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Action } from '../../protocol/actions.ts';
import { startPortal } from '../support/portal.ts';
import { onRef, playModel, refIn } from './model.ts';

const page = `<!doctype html><title>Account</title>
<script>const send = (what) => fetch('/did', { method: 'POST', body: new URLSearchParams({ what }) })</script>
<body style="margin: 0; font-size: 24px">
<label><input type=checkbox onchange="send('box')"> Delete copies</label>
<label>Then <select onchange="send(value)"><option>Keep<option>Delete all<option>Print</select></label>
<button onclick="confirm('Delete the draft?') && send('dialog')">Tidy</button>
<input type=file aria-label=Scan onchange="send('file')">
<label>Code <input style="font-size: 24px" onchange="send(value)"></label>
<div style="height: 3000px"></div>
<button id=end autofocus style="width: 100%; height: 100vh" onclick="send('button')">Delete account</button>`;

test('--confirm asks however a control is reached, and a secret in a field is in no picture', async () => {
  const asked: string[] = [];
  let decision: 'approved' | 'denied' = 'denied';
  const computer = await LocalComputer.launch({
    confirm: 'delete|upload',
    async alsoAsk({ reason }) {
      asked.push(reason.replace(/^It may use (.*), so .*/, '$1'));
      return { decision };
    },
  });
  onTestFinished(() => computer.close());
  using portal = await startPortal({ '/': page });
  await computer.query('declare', { name: 'WORD', value: 'Marmalade-Ostrich', scope: 'any' });
  await computer.query('exec', { argv: ['sh', '-c', 'echo scan >files/scan.txt'], timeoutMs: 30_000 });

  /** The last action follows the others at once, while the tree is behind. */
  async function expectStopped(control: string, ...actions: Action[]) {
    const { results } = await computer.act({ actions });
    expect([results.at(-1)?.error?.code, asked.splice(0)]).toEqual(['blocked', [control]]);
  }
  const scrollTo = (css: string): Action => ({ type: 'scroll_to', element: { css } });
  await expectStopped('"Delete account"', { type: 'goto', url: portal.url }, { type: 'key', keys: 'space' });
  await expectStopped('"Delete account"', scrollTo('select'), scrollTo('#end'), { type: 'click', x: 600, y: 400 });

  /** A no ends a run, so each call has one of its own. */
  async function expectRefused(control: string, member: string, words: string, more = {}) {
    const model = await playModel(computer);
    const tree = await model.does('read_page', { filter: 'all' });
    await expect(model.does(member, { ...onRef(refIn(tree, words)), ...more })).rejects.toThrow('"status":"blocked"');
    expect(asked.splice(0)).toEqual([control]);
  }
  await expectRefused('"Delete account"', 'left_click', 'button "Delete account');
  await expectRefused('"Delete copies"', 'form_input', 'checkbox', { value: true });
  await expectRefused('an upload', 'file_upload', '"Scan', { paths: ['scan.txt'] });

  const model = await playModel(computer);
  const tree = await model.does('read_page');
  await model.does('form_input', { ...onRef(refIn(tree, 'textbox "Code')), value: '${WORD}' });
  const [picture] = (await model.turn(model.browser('screenshot'))).images;
  const ocr = { input: picture?.png, env: { OMP_THREAD_LIMIT: '1' } };
  const { stdout: legible } = await execa('tesseract', ['stdin', 'stdout', '--psm', '11'], ocr);
  expect(legible).toContain('Delete copies');
  expect(legible).not.toMatch(/Marma|Ostri/);
  await model.fails('left_click', onRef(refIn(tree, 'button "Tidy')));
  await model.finish();

  const question = '"Delete the draft?"';
  const { x, y } = await (await Desktop.on(computer)).getByRole('button', { name: 'OK', exact: true }).boundingBox();
  await expectStopped(question, { type: 'click', x: x + 9, y: y + 9 });
  await expectStopped(question, { type: 'key', keys: 'Enter' });
  decision = 'approved';
  await computer.act({ actions: [{ type: 'key', keys: 'Enter' }] });
  expect(asked.splice(0)).toEqual([question]);
  decision = 'denied';
  await expectRefused('"Delete all"', 'form_input', 'combobox', { value: 'Delete all' });
  expect(portal.posts).toEqual([{ what: 'Marmalade-Ostrich' }, { what: 'dialog' }]);
});
