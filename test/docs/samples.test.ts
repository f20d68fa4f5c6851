// The manual's flows and commands, run as they are written.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, replies } from '../agent/calls.ts';
import { rules } from '../agent/judging.ts';
import { type Seen, startModelServer } from '../providers/index.ts';
import { startServe, tokens } from '../support/cli.ts';
import { fixture, root } from '../support/files.ts';
import { done, key, type, writeNote } from './moves.ts';
import { sampleOf, samples } from './pages.ts';
import { reader } from './shell.ts';

const claimed = new Set<object>();

/** Gives the one sample on a page that holds these words, and notes that a test covers it. */
function sample(name: string, words: string) {
  const found = sampleOf(name, words);
  claimed.add(found);
  return found.code;
}

/** Those that another test covers in its own way, or that cannot be run here. */
const elsewhere = [
  ['providers', 'DESKHAND_LIVE=1', 'needs a key'],
  ['performance', 'scripts/bench', 'needs an idle machine'],
  ...['bedrock', 'vertex', 'foundry', 'azure'].map((via) => [
    'clouds',
    `--via ${via}`,
    'agent/clouds.unit, agent/conformance',
  ]),
  ['mcp', 'deskhand/scripts/start mcp', 'needs the real clients'],
  ['mcp', '--transport http', 'needs the real clients'],
  ['flows', 'goto: https://portal.example', 'browser/flows, with a portal'],
  ['healing', '--assist', 'console/assist, with a browser'],
  ['automating', 'run --resume', 'agent/resume'],
  ['authoring', 'deskhand serve', 'console/authoring, whose desktop is started by the tests'],
  ['authoring', 'deskhand act', 'console/authoring'],
  ['authoring', '# split.yaml', 'console/authoring'],
  ['authoring', '--debug', 'console/authoring, with a browser'],
  ['authoring', '--repeat', 'flow/flows'],
  ['generating', 'deskhand plan', 'flow/generating, with three scenarios'],
  ['browser', 'APPS=chromium', 'image/browser, on a portal of its own'],
  ['security', 'NET_ADMIN', 'image/network'],
  ['supervising', '--home', 'image/home, scripts/container.unit'],
  ['testing', '--entrypoint node', 'image/build'],
  ['tasks', '--repeat 3', 'examples/tasks-*, with a scripted model on one task'],
  ['image/README.md', 'APPS=', 'image/build, with a smaller app'],
  ['deploying', 'docker compose run', 'deploy/compose'],
  ['deploying', '--wait calls', 'deploy/compose'],
  ['deploying', 'kubectl apply -k deploy/service', 'deploy/kubernetes, but for kubectl exec, which needs a kubelet'],
  ['deploying', 'scrape_configs', 'needs Prometheus; deploy/kubernetes reads /metrics with that token'],
  ['deploying', 'deploy/new-tokens', 'deploy/kubernetes'],
  ['deploying', 'kubectl apply -k deploy/flows', 'deploy/kubernetes, but for kubectl exec, which needs a kubelet'],
  ['deploying', 'kubectl port-forward', 'deploy/kubernetes, but for port-forward, which needs a kubelet'],
  ['deploying', 'micromamba create', 'the set-up of those tests'],
  ['code-and-shell', '--route code', 'docs/readme'],
];
for (const [page = '', words = ''] of elsewhere) sample(page, words);

const refTo = ({ results }: Seen, what: string) =>
  new RegExp(`${what}.*?ref=(e\\d+)`).exec(results[0]?.text ?? '')?.[1];

describe('natively', () => {
  const merging = sample('deploying', 'deskhand report all');
  test('deploying: two shards make one report', { tags: ['wide'] }, async () => {
    const { paste, read } = reader({ 'flows/a.yaml': 'steps: [run: [pwd]]', 'flows/b.yaml': 'steps: [run: [id]]' });
    await paste(merging);
    expect(read('all/junit.xml').match(/<testcase /g)).toHaveLength(2);
  });

  const automating = [
    sample('automating', '# checks.yaml'),
    sample('automating', '--save-flow'),
    sample('automating', 'before:'),
  ];
  test('automating: checks, a recording, and the flow that it shows', { tags: ['wide'] }, async () => {
    const [checks = '', commands = '', recorded = ''] = automating;
    const { paste, read } = reader({ 'checks.yaml': checks, 'shown.yaml': recorded });
    await using model = await startModelServer('anthropic', writeNote);
    expect(await paste(commands, model.env)).toContain('1 passed');
    expect(read('note.yaml')).toContain(recorded);
    expect(await paste('rm files/note.txt; deskhand test shown.yaml --var supplier=Acme')).toContain('1 passed');
  });

  const [note, runNote] = [sample('flows', 'name: Save a note'), sample('flows', 'greeting=Hallo')];
  const library = sample('testing', "desktop.open(['split-bill'])");
  test('flows and testing: the first flows, and the library', async () => {
    const source = `import { expect, launch } from ${JSON.stringify(join(root, 'index.ts'))};\n${library.replace(/^import .*\n/, '')}console.log('Passed');`;
    const { paste, read } = reader({ 'note.yaml': note, 'bill.mts': source });
    const said = await paste(
      `${runNote}deskhand test examples/own-app/flows\nnode bill.mts\ncp deskhand-runs/*/*/kept/note.txt .`,
    );
    expect([said.match(/1 passed|Passed/g), read('note.txt')]).toEqual([['1 passed', '1 passed', 'Passed'], 'Hallo\n']);
  });

  const tooMany = sample('steps', 'open: [stock-desk]');
  test('steps: a value that the app changes stops the flow before Save', { tags: ['wide'] }, async () => {
    const { paste, read, command, cwd } = reader({ 'order.yaml': tooMany, 'log.jsonl': '' });
    command('stock-desk', `exec /usr/bin/python3 -B ${fixture('desk/gtk3.py')} ${join(cwd, 'log.jsonl')}`);
    expect(await paste('deskhand test order.yaml || echo "exit $?"')).toMatch(
      /reads "100" after typing "250".*exit 1/s,
    );
    expect(read('log.jsonl')).toBe('');
  });

  const bySight = sample('pixels', 'open: [stock-desk]');
  test('apps with no tree: a form is filled in', { tags: ['wide'] }, async () => {
    const { paste, read, command, cwd } = reader({ 'order.yaml': bySight, 'log.jsonl': '' });
    command('stock-desk', `exec /usr/bin/python3 -B ${fixture('desk/tkdesk.py')} ${join(cwd, 'log.jsonl')}`);
    await paste('deskhand test order.yaml');
    expect(read('log.jsonl')).toMatch(/van Dam.*Depot 50.*"urgent", "1"/s);
  });

  const [deciding, tables] = [sample('logic', 'Tip of the Day'), sample('logic', 'extract:')];
  test('logic: a supplier is created, and a table is written', { tags: ['wide'] }, async () => {
    const { paste, read, command, cwd } = reader({ 'book.yaml': deciding, 'all.yaml': tables });
    command('ledger', `exec /usr/bin/python3 -B ${fixture('ledger-gtk.py')} ${join(cwd, 'log')}`);
    expect(await paste('deskhand test book.yaml --var amount=tip; deskhand test all.yaml --out out')).toContain(
      'count = 60',
    );
    expect(read('log')).toBe('created Globex\nbooked tip for Globex\n');
    expect(read('out/suppliers.csv')).toContain('Firm 57\r\nZeta');
  });

  const guarded = sample('flows', 'otherDialogs: stop');
  test('flows: keys go to their field, and a doubt keeps rows out', async () => {
    const { paste, read, command, cwd } = reader({ 'a.yaml': guarded, 'rows.csv': 'supplier\nBolt\n' });
    command('orders', `exec /usr/bin/python3 -B ${fixture('orders-gtk.py')} ${join(cwd, 'log')}`);
    const said = await paste('deskhand test a.yaml --var supplier=Acme; deskhand test a.yaml --data rows.csv || :');
    expect([said, read('log')]).toEqual([expect.stringContaining('This step has a doubt'), 'A-2|Acme|822.50|\n']);
  });

  const heal = sample('healing', '--heal');
  test('flows: healing', async () => {
    const flow = `steps:\n  - open: [/usr/bin/python3, ${fixture('entry-gtk.py')}, log, Book, PIN]\n  - click: { role: button, name: Save, timeoutMs: 200 } # submits\n`;
    const { paste, read } = reader({ 'supplier.yaml': flow });
    await using model = await startModelServer(
      'gemini',
      (seen) =>
        [
          replies(call('read_screen', { as: 'tree' })),
          replies(call('act_on', { ref: refTo(seen, 'button "Book"'), action: 'click' })),
        ][seen.turn - 1] ?? done,
    );
    await paste(heal, model.env);
    expect(read('supplier.yaml')).toMatch(/name: Book.*# submits/);
  });

  const [book, enter] = [sample('data', 'open: [accounts]'), sample('data', '--key invoice')];
  test('data entry: each row is booked once', async () => {
    const { paste, read } = reader({ 'book.yaml': book, 'invoices.csv': 'invoice,amount\nA-17,1.50\nA-18,007\n' });
    await paste(enter);
    expect(read('booked.txt')).toBe('A-17 1.50\nA-18 007\n');
  });

  const [rowChecks, batch] = [sample('batch', '# checks.yaml'), sample('batch', '--save-flow')];
  test('batch: the model books one row, and its flow the other', async () => {
    const { paste, read } = reader({
      'checks.yaml': rowChecks,
      'invoices.csv': 'invoice,amount\nA-17,1.50\nA-18,007\n',
    });
    const keys = [type('A-17'), key('Tab'), type('1.50'), key('Tab'), key('Tab'), key('Enter')];
    await using model = await startModelServer('anthropic', [replies(...keys), done]);
    expect(await paste(batch, model.env)).toContain('By the flow alone: 1 row, 0 turns');
    expect(read('booked.txt')).toBe('A-17 1.50\nA-18 007\n');
  });

  const [steps, curl] = [sample('flows', 'deskhand act'), sample('reference', 'curl')];
  test('single steps, from the command and from curl', async () => {
    await using served = await startServe();
    const { paste, cwd } = reader();
    const env = { DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver };
    expect(await paste(steps, env)).toContain('"Hello"');
    expect(existsSync(join(cwd, 'screen.png'))).toBe(true);
    expect(await paste(`${curl}deskhand snapshot`, env)).toContain('Zoë"');
  });

  const guide = ['desktop.env &', "act 'open", '--reset', '--repeat 3'].map((words) => sample('mcp', words));
  const add = sample('mcp', '# flows/add.yaml');
  test("a coding agent's way from the shell", { tags: ['wide'] }, async () => {
    const { paste } = reader({ 'flows/add.yaml': add });
    const [start, ...rest] = guide;
    const said = await paste([start, "server=$(jobs -p); trap 'kill $server; wait' EXIT", ...rest].join('\n'));
    expect(said.match(/\d passed/g)).toEqual(['1 passed', '3 passed']);
  });

  const judging = ['--judge', 'open: [galculator]', '--schema'].map((words) => sample('judging', words));
  test('judging: a run, its record, a flow, and an answer that fits', { tags: ['wide'] }, async () => {
    const [commands, flow = '', schema] = judging;
    const { paste, read } = reader({ 'sum.yaml': flow });
    await using model = await startModelServer('anthropic', (seen) =>
      seen.functions.includes('give_verdict') ? rules('pass', 'F1')(seen) : { text: '{ "total": 1.50 }' },
    );
    await using served = await startServe([], { env: model.env });
    const env = { ...model.env, DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver };
    const said = await paste(`${commands}${schema}deskhand test sum.yaml`, env);
    expect(said).toMatch(/Judge: pass.*not verified.*Judge: pass \(claude-opus.*Judge: pass.*Not verified/s);
    expect([read('answer.json'), model.violations]).toEqual(['{"total":1.5}\n', []]);
    const refused = await served.driver.send('POST', '/v1/runs', { task: 'Read', schema: { typ: 'object' } });
    expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining('unknown keyword')]);
    const { id } = await served.driver.json('POST', '/v1/runs', {
      task: 'Read',
      schema: { type: 'object' },
      judge: true,
    });
    await (await served.driver.send('GET', `/v1/runs/${id}/events`)).text();
    const { result } = await served.driver.json('GET', `/v1/runs/${id}`);
    expect(result).toMatchObject({ verified: null, output: { total: 1.5 }, judged: { verdict: 'pass' } });
  });

  const [claude, open] = [sample('providers', '--max-cost'), sample('providers', '--base-url')];
  test('providers: a named model, and an open one', async () => {
    await using vendor = await startModelServer('anthropic', [{ text: 'It is 42.' }]);
    await using server = await startModelServer('chat-grid', [{ text: 'Also 42.' }], { model: 'qwen3-vl:8b' });
    const said = await reader().paste(claude + open.replace('http://localhost:11434/v1', server.url), vendor.env);
    expect(said).toMatch(/Asking claude-opus-5-6.*It is 42.*Asking qwen3-vl:8b.*Also 42/s);
  });
});

test('no sample is left out', () => {
  const runnable = samples.filter(({ language }) => ['sh', 'yaml', 'ts', 'dockerfile'].includes(language));
  const hasOwnTest = (page: string) => page === 'README.md' || page.startsWith('docs/guides/');
  expect(runnable.filter((each) => !claimed.has(each) && !hasOwnTest(each.page))).toEqual([]);
});
