// The steps that run other steps.
import { DeskhandError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { holds } from './conditions.ts';
import type { Performing } from './context.ts';
import { loopLimits } from './fields.ts';
import type { ArgsOf } from './step-kinds.ts';
import { variablesBelow } from './tree.ts';
import { type Value, valueOfVariable } from './variables.ts';

export async function use({ written, descend, options, ...context }: Performing): Promise<void> {
  const [steps, variables] = [written.fragment?.steps ?? [], variablesBelow(written, context.variables)];
  // What a fragment reads stays set.
  const onValue = (name: string, value: Value): void => {
    context.variables.set(name, value);
    context.onValue?.(name, value);
  };
  context.evidence?.enterFragment(steps, variables);
  await descend(steps, { ...context, variables, onValue, desktop: context.desktop.with(options) });
  context.evidence?.leaveFragment(steps);
}

export async function branch(
  { usually: _usually, ...check }: ArgsOf<'if'>,
  { written, descend, notes, ...context }: Performing,
): Promise<void> {
  notes.holds = await holds(written, check, context);
  await descend(written.bodies?.[notes.holds ? 'then' : 'else'] ?? [], context);
}

async function runPass(pass: number, { written, descend, ...context }: Performing): Promise<void> {
  const [steps = []] = Object.values(written.bodies ?? {});
  const following = () => [[written], context.following?.() ?? []].values().flatMap((each) => each);
  const leave = context.evidence?.enterPass(steps, context.variables);
  await descend(steps, { ...context, following, passes: [...(context.passes ?? []), pass] });
  leave?.();
}

export async function repeat(
  { until, max = loopLimits.passes, timeoutMs }: ArgsOf<'repeat'>,
  performing: Performing,
): Promise<void> {
  const { written } = performing;
  for (let pass = 1; !(await holds(written, { timeoutMs, ...until }, performing)); pass++) {
    if (pass > max)
      throw new DeskhandError(
        'loop_limit',
        `The until check still does not hold after ${max} passes. Correct the check, or raise max.`,
      );
    await runPass(pass, performing);
  }
}

/** JSONata gives a record, and no list, where only one fits. */
function itemsOf(name: string, { variables }: Performing): Value[] {
  const list = valueOfVariable(name, variables);
  if (typeof list !== 'object')
    throw new DeskhandError(
      'wrong_kind',
      `${name} is ${quote(String(list))}, which is not a list. If an expression makes it, put the expression in [ ].`,
    );
  const items = [list].flat();
  if (items.length <= loopLimits.mostPasses) return items;
  throw new DeskhandError(
    'loop_limit',
    `${name} has more than ${loopLimits.mostPasses} items. Filter the list before the loop.`,
  );
}

export async function each({ list, as: name }: ArgsOf<'each'>, performing: Performing): Promise<void> {
  const { variables } = performing;
  const [items, outer] = [itemsOf(list, performing), variables.get(name)];
  try {
    for (const [index, item] of items.entries()) {
      variables.set(name, item);
      await runPass(index + 1, performing);
    }
  } finally {
    if (outer === undefined) variables.delete(name);
    else variables.set(name, outer);
  }
}
