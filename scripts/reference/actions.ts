import { actionSchema } from '../../protocol/actions.ts';
import { all, fieldTable, jsonSchemaOf, link, page, type Schema, sentence } from './markdown.ts';

export function actionsPage(): string {
  const actions = (jsonSchemaOf(actionSchema).oneOf ?? []).map((variant) => {
    const { type, ...properties } = variant.properties ?? {};
    return { ...variant, properties, name: String((type as Schema).const) };
  });
  return page('Actions', 'protocol/actions.ts', [
    'An action is one raw input to the desktop, written as a JSON object whose `type` names it: `{"type":"click","x":400,"y":300}`. Unlike a [step](steps.md), an action does not look for a target or check its own effect.',
    "You can send actions with [`POST /v1/actions`](routes.md#post-v1actions), [`deskhand act`](commands.md#act), MCP's `actions` tool or the library's `act()`. The [rules for batches and key names](../reference.md#actions) hold for all of them.",
    `The types are ${all(actions.map(({ name }) => link(name)))}.`,
    ...actions.flatMap(({ name, ...action }) => [
      `## ${name}`,
      sentence(action.description ?? ''),
      fieldTable('Field', action),
    ]),
  ]);
}
