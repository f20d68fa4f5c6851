// The generated pages, their examples, and the codes on the page of common failures.
import { globSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { exampleHeading, program } from '../../cli/program.ts';
import { commandWords } from '../../cli/values.ts';
import { parseSteps } from '../../flow/loose.ts';
import { stepFaults, stepKinds } from '../../flow/step-kinds.ts';
import { generated } from '../../scripts/reference.ts';
import { root } from '../support/files.ts';
import { textOf } from './pages.ts';

test.each(Object.entries(generated))('%s is up to date', (page, write) => {
  expect(textOf(page), 'Run: node scripts/reference.ts').toBe(write());
});

test.each(Object.entries(stepKinds))(
  'the example of the step %s is such a step, with no fault',
  (kind, { example }) => {
    const [step] = parseSteps([example], kind).steps;
    expect([step?.kind, step && stepFaults(step)]).toEqual([kind, []]);
  },
);

test.each(program.commands.map((each) => [each.name(), each] as const))(
  'the example of the command %s is accepted, and fits on a line of its help',
  (name, command) => {
    const [, example = ''] = command.description().split(exampleHeading);
    const [, given, ...words] = commandWords(example);
    expect([given, example.length <= 78]).toEqual([name, true]);
    const action = vi.fn();
    command.action(action).parse(words, { from: 'user' });
    expect(action).toHaveBeenCalledOnce();
  },
);

test('every code on the page of common failures is one that the source has', () => {
  const source = globSync('{agent,base,cli,desktop,flow,library,protocol,runs,server}/**/*.ts', { cwd: root })
    .map(textOf)
    .join('\n');
  const page = textOf('docs/troubleshooting.md');
  const codes = [...page.matchAll(/^(?:#+|\|) (.*?)(?: \||$)/gm)]
    .flatMap(([, lead = '']) => [...lead.matchAll(/`([a-z_]+)`/g)])
    .concat([...page.matchAll(/`([a-z]+(?:_[a-z]+)+)`/g)])
    .map(([, code]) => code);
  expect(codes).toEqual(expect.arrayContaining(['ambiguous', 'key_reused']));
  expect(codes.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
});
