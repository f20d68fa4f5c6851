import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { clickTarget, colours, done, find, scriptedModel } from '../agent/scripted.ts';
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
