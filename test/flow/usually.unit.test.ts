// An `if` with `usually` waits for one of two answers, and no longer.
import { expect, test } from 'vitest';
import { Answers } from '../../flow/answers.ts';
import type { Computer } from '../../protocol/computer.ts';
import { MemoryComputer } from '../support/memory-computer.ts';
import { start } from './in-memory.ts';

/** By its own time, neither would wait at all. By that of `usually` alone, each would outlast the test. */
const steps = ['Unknown', 'Blocked'].map(
  (sign) =>
    `  - { if: ${sign}, timeoutMs: 0, usually: { text: Found, timeoutMs: 600000 }, then: [set: { way: ${sign} }] }`,
);

/** The way that the flow takes if the app gives its answer to Find only after some looks. */
async function wayAfter(answer: string) {
  const computer = new MemoryComputer({
    role: 'button',
    name: 'Find',
    onClick() {
      let looks = 0;
      computer.onLook = () => ++looks === 12 && computer.add({ role: 'text', name: answer });
    },
  });
  const { query } = computer;
  computer.query = ((name, ...rest) =>
    name === 'rest' ? Promise.resolve() : query(name, ...rest)) as Computer['query'];
  const { run, variables } = await start({ 'flow.yaml': ['steps:', '  - click: Find', ...steps].join('\n') }, computer);
  const answers = new Answers(() => false);
  const { failed } = await run({ answers, beforeStep: (step, context) => answers.beforeStep(step, context) });
  return failed?.error.message ?? variables.get('way');
}

test.each([
  ['Unknown', 'Unknown'],
  ['Blocked', 'Blocked'],
  ['Found', undefined],
])('the late answer %s is waited for', async (answer, way) => {
  expect(await wayAfter(answer)).toBe(way);
});

test.each([
  ['steps: [{ if: New, usually: { command: [date] }, then: [] }]', 'usually takes a target'],
  ['whenever: [{ if: New, usually: Found, then: [click: OK] }]\nsteps: [click: Find]', 'takes no usually'],
])('%s is refused', async (flow, message) => {
  await expect(start({ 'flow.yaml': flow }, new MemoryComputer())).rejects.toThrow(message);
});
