// The task and the tools with which a model does one scenario, and what it has stated with them.
import { z } from 'zod';
import { RunEnding } from '../../agent/ending.ts';
import { desktopOf } from '../../agent/tools/library.ts';
import { defineTool, type Tool, type ToolContext } from '../../agent/tools/tool.ts';
import { codeOf, DeskhandError, messageOf, usageError } from '../../base/errors.ts';
import { inline } from '../../base/inline.ts';
import { quote, shorten } from '../../base/text.ts';
import { withTilde } from '../../protocol/home.ts';
import { passwordsOf } from '../../protocol/passwords.ts';
import type { CheckResult, TraceEvent } from '../../trace/events.ts';
import { runCheck } from '../checks.ts';
import { parseChecks } from '../expect-file.ts';
import type { Check } from '../fields.ts';
import { literally } from '../record/meaning/plan.ts';
import { RequestLog } from '../requests.ts';
import { parseSource } from '../source.ts';
import { usesModel } from '../step-kinds.ts';
import { mapLeaves, withValues } from '../variables.ts';
import { contradicts, isEcho, unchecked } from './fidelity.ts';
import type { Scenario } from './plan-file.ts';

/** `result` counts from 1. `miss` is what was seen, if the check did not hold. */
export type Stated = { result: number; check: Check; unchanged?: boolean; miss?: string };

const patienceMs = 10_000;
/** Any other failure says that the check could not be made, and nothing about the app. */
const findings = new Set(['expect_failed', 'app_crashed']);

const numbered = (texts: string[]): string => texts.map((text, at) => `${at + 1}. ${text}`).join('\n');

export function taskFor({ title, notes, start, steps, expected }: Scenario): string {
  return [
    `Do this test scenario in the app that is open: ${title}`,
    ...(notes.length > 0 ? [`Notes from the plan:\n${notes.join('\n')}`] : []),
    ...(start.length > 0 ? [`Starting state:\n${start.join('\n')}`] : []),
    `Steps:\n${numbered(steps)}`,
    `Expected results:\n${numbered(expected)}`,
    `All your input is recorded as a test, and replayed without you. So make no detours, and work only through the app. Make up a value where the scenario gives none.
Set up the starting state, call begin_steps, and do the steps. Call expect for each expected result at the moment when it should hold.
The test is kept only if each result has a check that fails when the steps are left out. If the steps end where they began, also check the state in between.
The plan says what is right. If the app does something else, do not work around it or check for that: call report_bug.`,
  ].join('\n\n');
}

const vocabulary = `One YAML mapping. A target: role and name (as read_screen gives them), label, text (whole words; exact: true for all of it), \
row (a cell's exact text), column, narrowed by window, within, rightOf, leftOf, above, below or nth. It must be visible, unless you give \
visible: false, value, checked, enabled, selected, expanded, focused, count or matches (a regular expression). \
Or file, with contains, equals or exists. Or snapshot, lines of the tree that must come in that order. Or request, with fields. Examples: \
{ label: Total, value: "30.00" } or { role: cell, name: Milk, count: 1 } or { file: ~/files/a.txt, contains: Milk }`;

/** Its texts stay text: a model's check has no variables. */
function readCheck(text: string, mayRunCommands: boolean): Check {
  const { data } = parseSource(text.replace(/^\s*(- )?expect: /, ''), 'check');
  const expect = mapLeaves(data, (leaf) => (typeof leaf === 'string' ? literally(withTilde(leaf)) : leaf));
  const [step] = parseChecks(JSON.stringify({ steps: [{ expect }] })).flow.steps;
  if (step?.kind !== 'expect' || usesModel(step))
    throw usageError('A check must need no model. Name a target or a file.');
  if (step.args.command && !mayRunCommands) throw usageError('You may run no command. Check the screen or a file.');
  if ((step.args.timeoutMs ?? 0) > 120_000) throw usageError('timeoutMs is at most 120000 here.');
  return withValues(step.args, new Map());
}

export class Examiner {
  readonly stated: Stated[] = [];
  readonly #expected: string[];
  readonly #mayRunCommands: boolean;
  readonly #typed: string[] = [];
  /** There once the steps have begun. */
  #requests: RequestLog | undefined;
  #reported: { result: number; seen: string } | undefined;

  constructor({ expected }: Scenario, mayRunCommands = false) {
    this.#expected = expected;
    this.#mayRunCommands = mayRunCommands;
  }

  hear(event: TraceEvent): void {
    if (event.type === 'action.started' && event.action.type === 'type') this.#typed.push(event.action.text ?? '');
  }

  get tools(): Tool[] {
    const result = z.int().min(1).max(this.#expected.length).describe("The expected result's number.");
    return [
      defineTool({
        name: 'begin_steps',
        description: "Say that the starting state is there, and that the scenario's first step comes next.",
        takes: z.object({}),
        describe: () => 'begin the steps',
        run: async (_input, context) => {
          if (this.#requests) return { error: 'The steps have begun already.' };
          this.#requests = await RequestLog.begin(await desktopOf(context, patienceMs));
          return {};
        },
      }),
      defineTool({
        name: 'expect',
        description:
          "Check an expected result now. A check that holds becomes a step of the test, at this place. A result's checks must have each quoted text and each number of it. Make them as exact as the result is, and free of dates and times.",
        takes: z.object({
          result,
          check: z.string().max(4000).describe(vocabulary),
          unchanged: z
            .boolean()
            .optional()
            .describe('The result itself says that something stays as it was before the steps.'),
        }),
        describe: (input) => `expect result ${input.result}: ${input.check}`,
        run: async (input, context) => ({
          text: await this.#state({ ...input, check: readCheck(input.check, this.#mayRunCommands) }, context),
        }),
      }),
      defineTool({
        name: 'report_bug',
        description:
          'End the run, because the app does not do what the plan expects. A check of that result must have failed.',
        takes: z.object({ result, seen: z.string().max(1000).describe('What the app does instead.') }),
        run: async (input) => {
          if (!this.#missOf(input.result))
            return { error: 'No check of that result has failed. Call expect with what the plan says first.' };
          this.#reported = input;
          throw new RunEnding('failed', `The model reports a bug: ${input.seen}`);
        },
      }),
    ];
  }

  async #state(stated: Stated, context: ToolContext): Promise<string> {
    const { check, result } = stated;
    if (!this.#requests)
      throw usageError('Call begin_steps first: after the starting state, and before the first step.');
    if (passwordsOf(context.computer).hide(inline(check)) !== inline(check))
      throw usageError('A check may not hold a password. Check something else.');
    if (isEcho(check, this.#typed))
      throw usageError(
        'The field that you typed this into would satisfy it too. Say where it must show: add role, row, within or a side.',
      );
    const opposite = this.stated.find((each) => each.result === result && each.miss && contradicts(check, each.check));
    if (opposite)
      throw usageError(
        `This is the opposite of ${inline(opposite.check)}, which failed. If the app is wrong, call report_bug.`,
      );
    const desktop = await desktopOf(context, patienceMs);
    try {
      await runCheck(check, 'check', {
        desktop,
        variables: new Map(),
        secrets: [],
        folder: '',
        requests: this.#requests,
      });
    } catch (error) {
      if (!findings.has(codeOf(error) ?? '')) throw error;
      this.stated.push({ ...stated, miss: await context.people.scrub(messageOf(error)) });
      const advice = 'If your check named the wrong place, correct it. If the app is wrong, call report_bug.';
      throw new DeskhandError('expect_failed', `${messageOf(error)}\n${advice}`);
    }
    this.stated.push(stated);
    return `It holds. ${this.#lackOf(result) ?? ''}`.trim();
  }

  #missOf(result: number): Stated | undefined {
    return this.stated.findLast((each) => each.result === result && each.miss);
  }

  #lackOf(result: number): string | undefined {
    const held = this.stated.filter((each) => each.result === result && !each.miss).map(({ check }) => check);
    if (held.length === 0) return 'No check of it has held. Call expect, or report_bug.';
    const missing = unchecked(this.#expected[result - 1] ?? '', held);
    return missing.length > 0 ? `No check of this result has ${missing.map(quote).join(' or ')} yet.` : undefined;
  }

  /** Whether each expected result has its checks. */
  get coverage(): CheckResult[] {
    return this.#expected.map((text, at) => {
      const message = this.#lackOf(at + 1);
      return { name: `Expected result ${at + 1} is checked: ${shorten(text, 100)}`, passed: !message, message };
    });
  }

  /** For a run that has failed: the result that the app did not meet, if there is one. */
  get bug(): string | undefined {
    const { result: reported, seen } = this.#reported ?? {};
    const missed = reported
      ? this.#missOf(reported)
      : this.stated.findLast(({ miss, result }) => miss && this.#lackOf(result));
    if (!missed) return undefined;
    return [
      `Expected: ${this.#expected[missed.result - 1]}`,
      ...(seen ? [`The model saw: ${seen}`] : []),
      `The check ${inline(missed.check)} failed: ${missed.miss?.split('\n')[0]}`,
    ].join('\n');
  }
}
