import { z } from 'zod';
import { aimed, expectation, skippable } from '../../flow/fields.ts';
import { checkKeys, isTargetKey, states } from '../../flow/rules.ts';
import { flowSchema, stepSchema } from '../../flow/schema.ts';
import { kindOf, type StepKind, stepKinds } from '../../flow/step-kinds.ts';
import { roleNames } from '../../protocol/roles.ts';
import { all, code, fieldTable, jsonSchemaOf, link, page, sentence } from './markdown.ts';

const kinds = Object.keys(stepKinds) as StepKind[];
const target: z.ZodObject = aimed({});

/** The keys of `full` that it does not have from `shared`. */
const ownKeys = (full: z.ZodObject, shared: z.ZodRawShape): string[] =>
  Object.keys(full.shape).filter((key) => full.shape[key] !== shared[key]);

function section(kind: StepKind, step: ReturnType<typeof jsonSchemaOf>): string[] {
  const { about, example, short, full, beside = [], bodies, needs, isNamedByKey, heals } = kindOf({ kind });
  const takesCheck = 'visible' in full.shape;
  const facts = [
    takesCheck
      ? `It takes a ${link('Checks', 'check')}.`
      : 'role' in full.shape && `It takes the keys of a ${link('Targets', 'target')}.`,
    short && `${code(`${kind}: X`)} is short for ${code(`${kind}: { ${short[0]}: X }`)}.`,
    'optional' in full.shape && 'It can be `optional`.',
    heals && '`--heal` can repair it.',
  ];
  const keys = bodies
    ? fieldTable(
        'Key beside it',
        { ...step, required: needs },
        [...beside, ...bodies].filter((key) => key !== kind),
      )
    : takesCheck || isNamedByKey
      ? ''
      : fieldTable('Key', jsonSchemaOf(full), ownKeys(full, { ...target.shape, ...skippable }));
  return [
    `### ${kind}`,
    sentence(about),
    `\`\`\`yaml\n- ${example.replaceAll('\n', '\n  ')}\n\`\`\``,
    facts.filter(Boolean).join(' '),
    keys,
  ];
}

function checks(): string[] {
  const schema = jsonSchemaOf(z.object(expectation.shape));
  const ofOthers = Object.entries(checkKeys).flat(2);
  const ofTarget = ownKeys(expectation, { ...target.shape, ...skippable }).filter(
    (key) => states.some((state) => state === key) || !ofOthers.includes(key),
  );
  return [
    '### Check of a target',
    `Give the keys of a ${link('Targets', 'target')}, and any of these.`,
    fieldTable('Key', schema, ofTarget),
    ...Object.entries(checkKeys).flatMap(([kind, keys]) => [
      `### Check with ${kind}`,
      keys.some(isTargetKey)
        ? `Add the keys of a ${link('Targets', 'target')} to check only that part of the screen.`
        : '',
      fieldTable('Key', schema, [kind, ...keys.filter((key) => !isTargetKey(key))]),
    ]),
  ];
}

export function stepsPage(): string {
  const step = jsonSchemaOf(stepSchema);
  const shared = { properties: { ...step.properties, ...jsonSchemaOf(aimed(skippable)).properties } };
  return page('Steps, targets and checks', 'flow/step-kinds.ts, flow/fields.ts and flow/schema.ts', [
    'This page lists every key that a flow can have. [Flows](../flows.md) explains how to write and run a flow.',
    `The steps are ${all(kinds.map((kind) => link(kind)))}.`,
    '## The file',
    fieldTable('Key', jsonSchemaOf(flowSchema)),
    '## Keys that steps share',
    '`timeoutMs` and `commits` can stand beside the name of a step or among its keys. `doubt` stands beside the name, and `optional` among the keys. Only a step that can change an app takes `commits`.',
    fieldTable('Key', shared, ['timeoutMs', 'optional', 'commits', 'doubt']),
    '## Steps',
    ...kinds.flatMap((kind) => section(kind, step)),
    '## Targets',
    'A target says which control or text a step works on, as in `{ role: button, name: Save }`. Every key that you give must match. A bare text, such as `Save`, is short for `{ text: Save }`. `deskhand snapshot` prints the accessibility tree, which has the role and the name of each control.',
    fieldTable('Key', jsonSchemaOf(target)),
    '## Checks',
    '`expect`, `if` and `until` each take one check. A `judge` check can stand only in `expect`.',
    ...checks(),
    '## Roles',
    `${roleNames.toSorted().map(code).join(', ')}.`,
  ]);
}
