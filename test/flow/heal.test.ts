import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { clickTarget, colours, done, find, scriptedModel, typing } from '../agent/scripted.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, jsonLines } from '../support/files.ts';
import { project, resultsIn } from './project.ts';

const password = { PASSWORD: 'open sesame' };
const run = (cwd: string, args: string, env = {}) =>
  deskhand(['test', '--port', '0', ...args.split(' ')], { cwd, env: { ...password, ...env } });
const renamedApp = (cwd: string) =>
  `open: [/usr/bin/python3, ${fixture('entry-gtk.py')}, ${cwd}/log.jsonl, Book, Passphrase]`;

test('a healed step serves later rows, and the patched flow passes with no key', async () => {
  const cwd = project({ 'rows.csv': 'code\na\nb\nc\n' });
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const flow = `# Books an entry
secrets: [PASSWORD]
before:
  - ${renamedApp(cwd)}
steps:
  - fill: { label: Code, value: "\${code}" }
  - fill: { label: Password, value: "\${PASSWORD}", timeoutMs: 200 } # every time
  # Submits
  - click: { role: button, name: Save, timeoutMs: 200 }
  - expect: { label: Receipt, value: "R-\${code}" }
`.replaceAll('\n', '\r\n');
  writeFileSync(join(cwd, 'add.yaml'), flow);
  const model = await scriptedModel('anthropic', [
    async (_target, { picture }) => clickTarget(await find(picture, colours.source)),
    done,
    clickTarget,
    done,
  ]);
  const healed = await run(cwd, 'add.yaml --heal --data rows.csv --out out', model.env);
  expect(healed).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^healed +add/) });
  expect(model.requests).toHaveLength(4);
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain('sesame');
  expect(resultsIn(cwd).flows[0]).toMatchObject({
    healed: [{ line: 7 }, { line: 9 }],
    rows: [{}, {}, { healed: true }],
  });
  expect(read('out/junit.xml')).toContain('<property name="healed" value="true">');
  expect(read('out/report.html')).toContain('healed as click');
  expect(read('add.yaml')).toBe(flow);

  await execa('patch', ['-p1', '-i', 'out/heal.patch'], { cwd });
  expect(read('add.yaml')).toBe(
    flow
      .replace('label: Password', 'label: Passphrase')
      .replace('name: Save', 'name: Book')
      .replaceAll(', timeoutMs: 200', ''),
  );
  expect(await run(cwd, 'add.yaml --var code=d')).toMatchObject({ exitCode: 0 });
  expect(jsonLines(join(cwd, 'log.jsonl'))).toEqual(
    [...'abcd'].map((code) => ({ code, amount: '', password: 'open sesame' })),
  );
});

test('checks, reads and optional steps never reach the model, and a model that gives up heals nothing', async () => {
  const gone = 'role: button, name: Save, timeoutMs: 100';
  const cwd = project({
    'a.yaml': `steps:\n  - click: { ${gone}, optional: true }\n  - expect: { ${gone} }\nafter:\n  - read: { ${gone}, as: x }`,
  });
  writeFileSync(join(cwd, 'b.yaml'), `steps:\n  - ${renamedApp(cwd)}\n  - click: { ${gone} }\n  - click: Book`);
  const model = await scriptedModel('anthropic', [
    { calls: [{ type: 'function', name: 'give_up', input: { reason: 'Nothing saves.' } }] },
  ]);
  const ended = await run(cwd, '. --heal --out out', model.env);
  expect(ended).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/not_healed.*Nothing saves/s) });
  expect(ended.stderr).not.toContain('Patch');
  expect(resultsIn(cwd).flows.map(({ failures }) => failures.length)).toEqual([2, 1]);
  expect(model.requests).toHaveLength(1);
  expect(jsonLines(join(cwd, 'log.jsonl'))).toEqual([]);
});

test('a healing that would fill the previous field, or work on another record, is refused', {
  tags: ['wide'],
}, async () => {
  const cwd = project({});
  const flows = {
    a: ['fill: { label: Code, value: A-1 }', 'fill: { label: Sum, value: 5, timeoutMs: 100 }'],
    b: ['click: { role: button, name: Book, window: "Invoice ${no}", timeoutMs: 100 }'],
    c: ['click: { label: Code }', 'click: { text: "${no}", timeoutMs: 100 }'],
  };
  for (const [name, steps] of Object.entries(flows)) {
    const after = name === 'a' ? 'after: [expect: { label: Code, value: A-1 }]\n' : '';
    writeFileSync(join(cwd, `${name}.yaml`), `${after}steps:\n- ${[renamedApp(cwd), ...steps].join('\n- ')}`);
  }
  const model = await scriptedModel('anthropic', [done, typing('Acme'), clickTarget, done]);
  await run(cwd, '. --heal --var no=Acme --out out', model.env);
  expect(resultsIn(cwd).flows.map(({ failures }) => failures.map(({ code, message }) => `${code} ${message}`))).toEqual(
    [
      [expect.stringMatching(/^not_healed.*The model clicked no field/s)],
      [expect.stringMatching(/^not_found/)],
      [expect.stringMatching(/^not_healed.*also did fill "Code"/s)],
    ],
  );
});

test('a healed check ends ticked, also if the model clicks a box that was', { tags: ['wide'] }, async () => {
  const cwd = project({
    'a.yaml': `steps:
  - open: [/usr/bin/python3, ${fixture('form-gtk.py')}, 3]
  - check: Active
  - check: { role: checkbox, name: Enabled, timeoutMs: 100 }
  - expect: { role: checkbox, checked: true }`,
  });
  const model = await scriptedModel('anthropic', [{ calls: [{ type: 'key', keys: 'space' }] }, done]);
  expect(await run(cwd, 'a.yaml --heal --out out', model.env)).toMatchObject({ exitCode: 0 });
  expect(resultsIn(cwd).flows[0]?.healed?.[0]?.steps).toEqual(['check: { role: checkbox, name: Active }']);
});

test('a healed step stays in the window that a variable names', { tags: ['wide'] }, async () => {
  const step = 'click: { role: button, name: Save, window: "${title}", timeoutMs: 100 }';
  const cwd = project({});
  writeFileSync(join(cwd, 'a.yaml'), `steps:\n- ${renamedApp(cwd)}\n- ${step}`);
  const model = await scriptedModel('anthropic', [clickTarget, done]);
  await run(cwd, 'a.yaml --heal --var title=Entry --out out', model.env);
  expect(resultsIn(cwd).flows[0]?.healed?.[0]?.steps).toEqual([
    'click: { role: button, name: Book, window: "${title}" }',
  ]);
});
