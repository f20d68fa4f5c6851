// The scenarios as they are written for a window that shows only pixels.
import { type Scenario, scenarios, stock } from './scenarios.ts';

/** Nothing on the screen shows a description, or how many spaces a gap has. A field that takes no text gets no caret, whatever the reason. */
const changes: Record<string, Partial<Scenario> | null> = {
  'by description': null,
  'a late answer, with its spaces': {
    steps:
      '- fill: { label: Customer, value: C-7 }\n- click: Search\n- expect: { text: Owner of C-7 }\n- read: { rightOf: Owner, as: owner, timeoutMs: 500 }',
    stored: {},
    fails: 'unsure',
  },
  'read-only text fails': {
    steps: '- fill: { label: Ref, value: R-2, timeoutMs: 2000 }\n- click: Save',
    fails: 'no_effect',
  },
};

/** Pixels give a table no name, and only Tk's lists have captions. Tk's table has no boxes to tick. */
function tableBySight({ name, table }: Scenario, ignoresTree: boolean): Partial<Scenario> | null {
  const target = { role: 'listbox', by: 'pixels' } as const;
  if (name === 'every row of a table')
    return { table: { target, holds: stock(['Part', 'Qty', ...(ignoresTree ? ['Paid'] : [])]) } };
  if (name === 'a closed branch fails') return ignoresTree ? null : { fails: 'unsure' };
  return ignoresTree ? { table: { ...table, target: { ...target, nth: -1 } } } : {};
}

function rewritten(steps: string, ignoresTree: boolean) {
  const written = steps.replaceAll(/^- click: (\w.*)$/gm, '- click: { text: $1 }');
  if (!ignoresTree) return written;
  // GTK's lists have no captions and no outlines.
  return written
    .replace(/^- select: \{ label: Orders, option: (.*) \}/m, '- click: { text: $1 }')
    .replace(/^- select: \{ label: Folders, option: (.*) \}/m, (_, path: string) =>
      path
        .split(' > ')
        .map((row) => `- click: { text: ${row} }`)
        .join('\n- key: plus\n'),
    )
    .replaceAll(/^(- \w+: \{) /gm, '$1 by: pixels, ');
}

export const bySight = (ignoresTree: boolean): Scenario[] =>
  scenarios.flatMap((scenario) => {
    const change = scenario.table ? tableBySight(scenario, ignoresTree) : changes[scenario.name];
    const changed = { ...scenario, ...change };
    return change === null ? [] : { ...changed, steps: rewritten(changed.steps, ignoresTree) };
  });
