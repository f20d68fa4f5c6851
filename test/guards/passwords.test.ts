// A password that is typed as plain text reaches the app, and nothing that is stored or shown.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { RunOptions } from '../../agent/run.ts';
import type { PendingQuestion } from '../../desktop/approvals.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { writeFlow } from '../../flow/record/write.ts';
import { expect as see } from '../../index.ts';
import { Desktop } from '../../library/desktop.ts';
import { ClientInput } from '../../server/mcp/input.ts';
import { News } from '../../server/mcp/news.ts';
import { call, runReplies } from '../agent/calls.ts';
import { python } from '../agent/programs.ts';
import { type ScriptedCall, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { forms } from '../support/forms.ts';

let computer: LocalComputer;
let desktop: Desktop;
let cards: PendingQuestion[];
beforeAll(async () => {
  computer = await LocalComputer.launch({ confirm: '^save as$' });
  desktop = await Desktop.on(computer, { timeout: 30_000 });
  computer.approvals.on('asked', (card) => {
    cards.push(card);
    computer.approvals.answer(card.id, { decision: 'approved' });
  });
});
afterAll(() => computer.close());
beforeEach(() => {
  cards = [];
  computer.typing.clear();
  return desktop.reset();
});

const type = (text: string): ScriptedCall => ({ type: 'type', text });
const keys = (text: string): ScriptedCall[] => Array.from(text, (letter) => ({ type: 'key', keys: letter }));

function everythingIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const texts = paths.filter((path) => statSync(path).isFile() && !path.endsWith('.png'));
  return texts.map((path) => readFileSync(path, 'utf8').replaceAll(/base64,[\w+/=]+/g, '')).join('\n');
}

async function openForm(form = forms.gtk3, field = 'Supplier') {
  await desktop.open(form);
  await desktop.getByLabel(field).click();
}

async function expectSaved(supplier: string, { length }: string) {
  await desktop.getByRole('button', { name: 'Save', exact: true }).click();
  await see(desktop.getByText(/^Saved/)).toContainText(`Saved ${supplier}|${length}|`);
}

/** Gives the saved flow, and all else that the run left or told. */
async function run(password: string, script: Parameters<typeof runReplies>[2], options: Partial<RunOptions> = {}) {
  const heard: unknown[] = [];
  const { result, out, trace } = await runReplies(computer, 'gemini', [...script, { text: `I used ${password}.` }], {
    task: `Log in with ${password}`,
    forFlow: { vars: { secret: password } },
    // Whoever wrote the task has seen it.
    onEvent: (event) => event.type !== 'run.started' && heard.push(event),
    ...options,
  });
  expect(result).toMatchObject({ status: 'done', answer: 'I used ****.' });
  const { text: flow } = await writeFlow(join(out, 'flow.yaml'), await stepsOfRun(out));
  expect(everythingIn(out) + JSON.stringify(heard)).not.toContain(password);
  return { flow, trace };
}

test('typed after a tab, then repeated in the open', async () => {
  await openForm(forms.qt);
  const { flow, trace } = await run('quince-1959', [
    { text: 'Typing Acme and quince-1959', calls: [type('Acme\tquince-1959\n'), { type: 'key', keys: 'shift+Tab' }] },
    { calls: [{ type: 'key', keys: 'End' }, type(' quince-1959')] },
  ]);
  await expectSaved('Acme quince-1959', 'quince-1959');
  expect(trace.all('turn')[0]?.text).toBe('Typing Acme and ****');
  expect(flow).toMatch(/value: Acme }\n {2}- fill: { label: Password, value: "\${PASSWORD}" }.*ask: .*was repeated/s);
});

test('typed into the wrong field first, where the screen then shows it', async () => {
  await openForm();
  // A listener has heard of the screen before the password is known.
  const { flow } = await run('medlar-2041', [{ calls: [type('medlar-2041')] }, { calls: [type('\tmedlar-2041')] }], {
    onEvent: undefined,
  });
  expect(flow).toContain('${PASSWORD}');
});

test('pressed key by key', async () => {
  await openForm(forms.gtk3, 'Password');
  const { flow, trace } = await run('zq7%w', [{ text: 'Now zq7%w', calls: keys('zq7%w') }]);
  await expectSaved('', 'zq7%w');
  expect(trace.all('action.started').map(({ summary }) => summary)).toEqual(Array(5).fill('type a password'));
  expect(JSON.stringify(trace.events)).not.toMatch(/"[zq7%w]"/);
  expect(flow).toContain('steps:\n  - fill: { label: Password, value: "${PASSWORD}" }\n');
});

test('filled into a GTK 4 entry, which does not show that it is masked while it is empty', async () => {
  await desktop.open(forms.gtk4);
  const fill = ({ results }: Seen, label: string, text: string) =>
    call('act_on', {
      ref: new RegExp(`textbox "${label}.*ref=(e\\d+)`).exec(results[0]?.text ?? '')?.[1],
      action: 'fill',
      text,
    });
  const { flow, trace } = await run('medlar-1960', [
    { calls: [call('read_screen', { as: 'tree' })] },
    (seen) => ({
      calls: [fill(seen, 'Supplier', 'Acme'), fill(seen, 'PIN', 'medlar-1960'), fill(seen, 'Password', 'zq7')],
    }),
  ]);
  await expectSaved('Acme', 'zq7');
  expect(JSON.stringify(trace.events)).not.toContain('zq7');
  expect(trace.all('tool.started')[1]?.summary).toContain('"Acme"');
  expect(flow).toMatch(/value: Acme }\n.*label: PIN, value: "\${PIN}" }\n.*value: "\${PASSWORD}"/);
});

test('written by Python', async () => {
  await openForm(forms.qt);
  const script = python('word = "damson-1961"', "pyautogui.write('Acme\\t' + word)", 'print(word)');
  const { trace } = await run('damson-1961', [script], { route: 'code' });
  await expectSaved('Acme', 'damson-1961');
  expect(trace.all('tool.started')[0]?.summary).toContain(`word = "****"; pyautogui.write('Acme`);
});

test("on the card of a vendor's question, before it is typed", async () => {
  await openForm(forms.gtk3, 'Password');
  await run('sloe-1962', [{ calls: [{ ...type('sloe-1962'), confirm: 'It enters sloe-1962' }] }]);
  await expectSaved('', 'sloe-1962');
  expect(cards).toMatchObject([{ reason: 'It enters ****', summary: 'type "****"', typed: [{ text: '****' }] }]);
});

test("from an MCP client, in its flow and on a guard's card", async () => {
  await openForm(forms.qt);
  const recorder = new ClientInput(computer, new News(computer, 0), async () => undefined);
  const client = recorder.computerAt(undefined);
  const pressed = Array.from('zq', (letter) => ({ type: 'key', keys: letter }));
  await client.act({ actions: [{ type: 'type', text: 'Acme\tlime-1963' }, ...pressed] });
  expect(
    (await writeFlow(join(tempFolder(), 'flow.yaml'), { name: 'Use lime-1963', steps: await recorder.steps() })).text,
  ).toMatch(/^name: "?Use ….*value: Acme }\n {2}- fill: { label: Password, value: "\${PASSWORD}" }\n {2}#/ms);
  await desktop.getByRole('button', { name: 'Save As' }).click();
  expect(cards[0]?.typed.map(({ text }) => text)).toEqual(['Acme', '****']);
  await expectSaved('Acme', 'lime-1963zq');
});

test("with --url: in the terminal, and in the desktop's own copy of the run", async () => {
  await using served = await startServe();
  const script = [{ text: 'I type pear-1964', calls: [type('\tAcme\tpear-1964')] }, { text: 'It was pear-1964.' }];
  await using model = await startModelServer('anthropic', ({ turn }) => script[turn - 1] ?? {});
  const cwd = tempFolder();
  const args = ['run', 'Log in with pear-1964', '--url', served.url, '--open', forms.qt.join(' ')];
  const env = { ...model.env, DESKHAND_TOKEN: tokens.driver };
  const { exitCode, stdout, stderr } = await deskhand(args, { cwd, env });
  expect([exitCode, stdout]).toEqual([0, 'It was ****.']);
  expect(stderr).toContain('type a password');
  expect(everythingIn(served.cwd)).toContain('Log in with ****');
  expect(stderr + everythingIn(cwd) + everythingIn(served.cwd)).not.toContain('pear-1964');
});
