// The tool that runs a flow's steps. Its short form, an action and a target, becomes one such step.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { parseSteps } from '../../flow/loose.ts';
import type { Step } from '../../flow/parse.ts';
import { targetFaults } from '../../flow/rules.ts';
import { kindOf, type StepKind, stepKinds } from '../../flow/step-kinds.ts';
import { mapTexts } from '../../flow/variables.ts';
import type { Desktop } from '../../library/desktop.ts';
import { limits } from '../../protocol/actions.ts';
import { toTarget, type WrittenTarget } from '../../protocol/targets.ts';
import type { McpCall } from './session.ts';
import { runClientSteps } from './steps.ts';

const { role, name, label, text, description, id, row, column, by, at, window, nth } = stepKinds.fill.full.shape;
const { button, count, hold } = stepKinds.click.full.shape;
const { dx, dy } = stepKinds.scroll.full.shape;
const ref = z.string().max(20).optional().describe('From the snapshot, such as e12. It needs no other key');
const parent = z.strictObject({ ref, role: z.string().optional(), name, label, text, nth });

export const actSchema = z.strictObject({
  steps: z
    .string()
    .max(100_000)
    .optional()
    .describe(
      `In place of action: a step of a flow, or a list of them, as YAML. They share variables, and take no ref. Such as: [open: [mousepad], fill: {label: Name, value: Ada}, select: {label: Land, option: Peru}, menu: [File, Save], key: ctrl+s, type: "\${SECRET}", click: {role: link, name: Open, row: A-7}, read: {rightOf: Total, as: total}, extract: {role: table, as: rows}, expect: {text: Saved}]. The kinds: ${Object.keys(
        stepKinds,
      )
        .filter((kind) => !kindOf({ kind: kind as StepKind }).usesModel)
        .join(' ')}`,
    ),
  action: z
    .enum(['click', 'hover', 'fill', 'select', 'check', 'uncheck', 'scroll', 'read', 'menu', 'activate', 'close'])
    .optional(),
  target: z
    .strictObject({
      ref,
      role,
      name,
      label,
      text,
      description,
      id,
      row,
      column,
      by,
      at: at.describe("[x, y], from the screen's corner, or the window's"),
      window,
      within: parent.optional().describe('What holds it'),
      nth,
    })
    .optional(),
  value: z.string().max(limits.textCharacters).optional().describe('The text for fill, or the option for select'),
  secret: z.string().min(1).optional().describe("For fill: a secret's name, in place of value"),
  reads: z.string().optional().describe('For fill: what the app is expected to make of the value'),
  path: z.array(z.string().min(1)).min(1).max(20).optional().describe('For menu, such as ["File", "Save As"]'),
  button,
  count,
  hold,
  dx,
  dy,
  timeoutMs: z.number().min(0).max(limits.waitMs).optional().describe('How long to wait for a target; 5000 by default'),
});

type Args = z.output<typeof actSchema>;
type Given = NonNullable<Args['target']>;

/** A model has looked at the screen already, so a missing target is more likely a mistake than late. */
const defaultTimeoutMs = 5000;

const ownFields: Record<string, string[]> = {
  click: ['button', 'count', 'hold'],
  fill: ['value', 'secret', 'reads'],
  select: ['value'],
  scroll: ['dx', 'dy', 'hold'],
  menu: ['path'],
};

function refuse(message: string): never {
  throw new DeskhandError('bad_request', message);
}

/** It rejects if a ref no longer is what the client has read. */
async function checked(given: Given, desktop: Desktop, call: McpCall): Promise<WrittenTarget> {
  const { ref, within, ...own } = given;
  if (ref !== undefined) {
    await call.session.refs.assertCurrent(ref, desktop.find({ ref }));
    return { ref };
  }
  const [fault] = targetFaults(own, ['ref', 'role', 'name', 'label', 'text', 'at']);
  if (fault) refuse(fault);
  return { ...own, within: within && (await checked(within, desktop, call)) };
}

/** The arguments of the step, apart from its target. */
function argsOf({ action, target, value, secret, reads, path, button, count, hold, dx, dy }: Args): object {
  if (action === 'fill' && (value === undefined) === (secret === undefined))
    refuse('fill needs either value or secret.');
  if (action === 'select') return { option: value ?? refuse("select needs the option's name as value.") };
  if (action === 'menu')
    return { path: path ?? refuse('menu needs a path, such as ["File", "Save"].'), window: target?.window };
  if (action === 'activate' || action === 'close')
    return { window: target?.window ?? refuse(`${action} needs the window's title as target.window.`) };
  return { value, reads, button, count, hold, dx, dy };
}

/** It also tells where the target is, which a step's result does not. */
async function read(target: WrittenTarget, desktop: Desktop, { session, reply }: McpCall): Promise<void> {
  const point = target.at && session.space.pointToScreen({ x: target.at[0], y: target.at[1] });
  const locator = desktop.find(toTarget({ ...target, at: point && [point.x, point.y] }, 'words'));
  const { summary, text, value = text, passwordLength } = await locator.read();
  if (passwordLength !== undefined) refuse(`${summary} holds a password, which is never read.`);
  // Quoted, so that it cannot pass for the lines that tell of a person.
  reply.lines.push(`${summary}: ${JSON.stringify(value)}`);
}

export async function act(args: Args, call: McpCall): Promise<void> {
  const { steps, action, timeoutMs = defaultTimeoutMs, ...more } = args;
  if (steps !== undefined) {
    const [stray = action && 'action'] = Object.keys(more);
    if (stray) refuse(`${stray} does not go with steps. Write it into a step.`);
    return runClientSteps(parseSteps([steps], 'steps'), timeoutMs, call);
  }
  if (!action) refuse('Give steps, or an action and its target.');
  const stray = Object.keys(more).find((key) => key !== 'target' && !ownFields[action]?.includes(key));
  if (stray) refuse(`${stray} does not go with ${action}. Leave it out.`);
  const desktop = await call.session.desktop(call.signal, { timeout: timeoutMs });
  const own = argsOf(args);
  const target = 'window' in own ? {} : await checked(args.target ?? {}, desktop, call);
  if (action === 'read') return read(target, desktop, call);
  const { secret } = args;
  if (secret !== undefined && !(await desktop.query('guards', {})).secrets.includes(secret))
    throw new DeskhandError(
      'unknown_secret',
      `There is no secret named ${secret}. Ask your user to start the desktop with --secret.`,
    );
  // Its texts are literal. A ref is no part of the flow format, so the step is not parsed.
  const literal = mapTexts({ ...target, ...own }, (each) => each.replaceAll('${', () => '$${'));
  const flow = parseSteps(['wait: 0'], action);
  const place = flow.source.placeOf(['steps', 0]);
  const step = { kind: action, args: { ...literal, ...(secret && { value: `\${${secret}}` }) }, place } as Step;
  return runClientSteps({ ...flow, steps: [step] }, timeoutMs, call);
}
