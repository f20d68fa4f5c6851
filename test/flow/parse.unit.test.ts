import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { decodeText } from '../../base/decode.ts';
import { findFlows } from '../../flow/discover.ts';
import { parseChecks } from '../../flow/expect-file.ts';
import { loadFlow } from '../../flow/load.ts';
import { parseFlow } from '../../flow/parse.ts';
import { withVariables } from '../../flow/record/with-variables.ts';
import { jsonSchema } from '../../flow/schema.ts';
import { InvalidFlow, problemsOf } from '../../flow/source.ts';
import { planJobs } from '../../flow/suite.ts';
import { substitute, toKeystrokes } from '../../flow/variables.ts';
import { root } from '../support/files.ts';
import { project } from './project.ts';

const seeded = { seed: 5, numRuns: 200 };
const tricky = fc.string({ unit: fc.constantFrom('$', '{', '}', '${', '${a}', '$&', 'a', ' ', '\n', 'ë', '#', ': ') });

async function problems(text: string, others: Record<string, string> = {}) {
  const folder = project({ 'a.yaml': text, ...others });
  const found = await loadFlow(join(folder, 'a.yaml'), { env: { PIN: '12345' } }).then(() => [], problemsOf);
  return found.map((problem) => problem.replaceAll(`${folder}/`, ''));
}

test('values are text as typed', () => {
  const typed = ['007', '1.50', 'no', '~', 'null', '0x1F', '1e3', '2024-01-02', 'true'];
  const { steps } = parseFlow(`steps:\n${typed.map((text) => `  - type: ${text}\n`).join('')}`, 'a.yaml');
  expect(steps.map(({ args }) => args)).toEqual(typed.map((text) => ({ text })));
  expect(steps[2]?.place).toEqual({ file: 'a.yaml', line: 4, path: ['steps', 2] });
});

test('timeoutMs can stand beside the key or inside it', () => {
  const { steps } = parseFlow('steps:\n- click: OK\n  timeoutMs: 5\n- click: { text: OK, timeoutMs: 5 }', 'a.yaml');
  expect(steps.map(({ args }) => args)).toEqual(Array(2).fill({ text: 'OK', timeoutMs: 5 }));
});

test.each([
  ['clik: Save', /Unknown key "clik". Did you mean "click"\?/],
  ['click: { role: buton }', /Unknown role "buton". Did you mean "button"\?/],
  ['click: { text: a, within: { nmae: b } }', /Unknown key "nmae". Did you mean "name"\?/],
  ['click: { text: a, count: 9 }', /count must be a whole number from 1 to 3/],
  ['click: { text: a, optional: yes }', /optional must be true or false/],
  ['click: { text: Hello, world }', /comma, put that in quotes/],
  ['click: { nth: 1 }', /needs a target/],
  ['click:', /click is empty/],
  ['click: { image: sav.png }', /sav.png does not exist. Did you mean "save.png"/],
  ['click: { image: save.png }', /not a PNG/],
  ['click', /must be a step/],
  ['{ click: a, key: b }', /has both click and key/],
  ['fill: { label: a }', /value is missing/],
  ['fill: { label: a, value: ${user} }', /in quotes/],
  ['open: mousepad a.txt', /must be a list of a program/],
  ['key: ctrl+Entr', /Enter/i],
  ['type: ${usr}', /Unknown variable "usr". Did you mean "user"\?/],
  ['type: ${user', /not closed/],
  ['type: *star', /No anchor is named star/],
  ['type: !hello', /in quotes/],
  ['run: [echo, "${PIN}"]', /can only be typed/],
  ['expect: {}', /asserts nothing/],
  ['expect: { file: ~/a }', /asserts nothing/],
  ['expect: { file: ~/a, contains: "" }', /contains is empty/],
  ['expect: { text: a, contains: b }', /contains does not go with/],
  ['expect: { screenshot: new.png }', /--update-snapshots/],
  ['expect: { snapshot: "- Not a line" }', /is not like/],
  ['agent: Do it', /needs a model.*ANTHROPIC_API_KEY/],
  ['use: a.yaml', /in a circle: a.yaml > a.yaml/],
])('%s is refused with its line', async (step, message) => {
  const found = await problems(`vars: { user: x }\nsecrets: [PIN]\nsteps:\n  - ${step}\n`, { 'save.png': 'text' });
  expect(found).toEqual([expect.stringMatching(message)]);
  expect(found[0]).toMatch(/^a\.yaml:4: /);
});

test('missing secrets and files, and faults in fragments, are all named at once', async () => {
  const flow = 'secrets: [KEY]\nfiles: { ~/a: gone }\nsteps:\n  - use: _b.yaml\n  - type: ${got}';
  expect(await problems(flow, { '_b.yaml': 'steps:\n  - type: ${got}\n  - read: { text: a, as: got }' })).toEqual([
    expect.stringMatching(/^a.yaml:1: The secret KEY has no value/),
    expect.stringMatching(/^a.yaml:2: gone does not exist/),
    expect.stringMatching(/^_b.yaml:2: Unknown variable "got"/),
  ]);
});

test('what comes along when a flow is copied from a page is named', async () => {
  expect(await problems('```yaml\nsteps: []\n```')).toEqual([expect.stringMatching(/^a.yaml:1: .*Markdown/)]);
  expect(await problems('name:\u00a0a\nsteps: []')).toEqual([expect.stringMatching(/^a.yaml:1: .*no-break space/)]);
});

test('size, nesting, aliases and fragments have limits', async () => {
  const nine = (item: string) => `[${Array(9).fill(item).join(', ')}]`;
  const levels = Array.from({ length: 9 }, (_, at) => at);
  const aliases = levels.map((at) => `a${at + 1}: &a${at + 1} ${nine(`*a${at}`)}`).join('\n');
  const fragments = Object.fromEntries(
    levels.map((at) => [`_${at}.yaml`, `steps: ${nine(at < 8 ? `{ use: _${at + 1}.yaml }` : '{ key: a }')}`]),
  );
  expect(await problems(`#${'x'.repeat(2 ** 20)}`)).toEqual([expect.stringMatching(/larger than 1 MB/)]);
  expect(await problems(`steps: ${'['.repeat(5000)}${']'.repeat(5000)}`)).toEqual([expect.stringMatching(/32 deep/)]);
  expect(await problems('steps: &a [*a]')).toEqual([expect.stringMatching(/32 deep/)]);
  expect(await problems(`a0: &a0 x\n${aliases}`)).toEqual([expect.stringMatching(/aliases/)]);
  expect(await problems('steps: [{ use: _0.yaml }]', fragments)).toEqual([expect.stringMatching(/10000 steps/)]);
});

test('any text reads the same in each encoding and with each line ending', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constantFrom('\n', '\r\n', '\r'), (text, ending) => {
      const saved = stringify({ name: 'Any flow', steps: [{ type: text }] }).replaceAll('\n', ending);
      const wide = Buffer.from(`\ufeff${saved}`, 'utf16le');
      for (const bytes of [Buffer.from(saved), Buffer.from(`\ufeff${saved}`), wide, Buffer.from(wide).swap16()])
        expect(parseFlow(decodeText(bytes, 'a'), 'a').steps[0]?.args).toEqual({ text });
    }),
    seeded,
  );
  expect(() => decodeText(Buffer.from('a\nZoë\n', 'latin1'), 'a')).toThrow('a:2: This is not UTF-8');
});

test('a damaged flow is read, or refused with a line', async () => {
  const whole = 'vars: { a: b }\nsteps:\n  - click: { role: button, within: { at: [1, 2] } }\n  - open: [a, "b"]\n';
  await fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(6), fc.string({ maxLength: 3 }), (at, cut, added) => {
      try {
        parseFlow(whole.slice(0, at) + added + whole.slice(at + cut), 'a');
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidFlow);
        for (const problem of problemsOf(error)) expect(problem).toMatch(/^a:\d+: (?!.*(undefined|Invalid input))/);
      }
    }),
    { ...seeded, numRuns: 1000 },
  );
});

test('variables are replaced in one pass, and any text can be written literally', async () => {
  await fc.assert(
    fc.property(tricky, tricky, (text, value) => {
      expect(substitute(`${withVariables(text, {})}-\${a}`, new Map([['a', value]]))).toBe(`${text}-${value}`);
    }),
    seeded,
  );
  expect(toKeystrokes('${a}:${PIN}', new Map([['a', '${PIN}']]), ['PIN'])).toEqual(['${PIN}', ':', { secret: 'PIN' }]);
});

test('shards hold each job exactly once', async () => {
  const flows = ['a', 'b', 'c'].map((name) => parseFlow('steps: [{ key: a }]', name));
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 5 }), (count, repeat) => {
      const shards = Array.from({ length: count }, (_, at) =>
        planJobs(flows, { repeat, shard: { index: at + 1, count } }),
      );
      expect(
        shards
          .flat()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(planJobs(flows, { repeat }).map(({ id }) => id));
    }),
    seeded,
  );
});

test('a folder stands for its flows, without fragments and snapshots', async () => {
  const folder = project({ 'b.yml': '', 'sub/a.yaml': '', '_c.yaml': '', 'd.aria.yaml': '', '_data/e.yaml': '' });
  expect(await findFlows([folder, join(folder, 'b.yml')])).toEqual([join(folder, 'b.yml'), join(folder, 'sub/a.yaml')]);
});

test('flow.schema.json is current; DESKHAND_UPDATE_SNAPSHOTS=1 rewrites it', () => {
  const path = join(root, 'flow/flow.schema.json');
  if (process.env.DESKHAND_UPDATE_SNAPSHOTS === '1')
    writeFileSync(path, `${JSON.stringify(jsonSchema(), undefined, 2)}\n`);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(jsonSchema());
});

test("an editor's schema takes every new kind of step, and finds a slip in a nested one", () => {
  const fits = new Ajv({ strict: false }).compile(jsonSchema());
  const flow = `outputs: [sum]
whenever: [{ if: { role: dialog, name: Tip }, then: [click: Close] }]
recover: [key: Escape]
steps:
  - { if: Missing, then: [click: Create], else: [] }
  - { repeat: [click: Next], until: { text: Last }, max: 5 }
  - extract: { role: table, as: parts, to: parts.csv, next: Next }
  - { each: parts, as: part, steps: [fill: { label: Code, value: { totp: SEED } }] }
  - set: { sum: { expr: $count(parts) }, note: 7 }
  - expect: { expr: sum > 0 }
  - ask: { text: Which?, as: centre }
  - run: { command: [date], as: today }
  - agent: { task: Read, as: sender, schema: sender.json }
  - click: { text: Book, commits: true }
  - wait: 500`;
  expect(parseFlow(flow, 'a.yaml').steps).toHaveLength(12);
  expect([flow, flow.replace('click: Create', 'clik: Create')].map((text) => fits(parse(text)))).toEqual([true, false]);
});

test('a bare list of checks may hold JSON, and a check of a request no query', () => {
  expect(parseChecks('- expect:\n    file: ~/a\n    equals: |\n      {"a": 1}\n').flow.steps).toHaveLength(1);
  expect(parseChecks('# As JSON\n{"steps": [{"expect": "Saved"}]}').flow.steps).toHaveLength(1);
  expect(() => parseChecks('- expect: { request: "POST shop.example/?do=buy", count: 0 }')).toThrow('to fields');
});
