// The rules of Anthropic's browser toolset: its declaration, and the block that reports the tabs.
import { z } from 'zod';
import { demand } from './protocol.ts';
import type { SeenBrowser } from './script.ts';

const tabMembers = ['new_tab', 'list_tabs', 'switch_tab', 'close_tab'];
const optInMembers = ['file_upload', 'javascript_exec', 'read_console', 'read_network'];
const clicks = ['left', 'right', 'middle', 'double', 'triple'].map((kind) => `${kind}_click`);
const pointing = ['hover', 'mouse_move', 'left_mouse_down', 'left_mouse_up', 'left_click_drag', 'scroll', 'scroll_to'];
const reading = ['screenshot', 'zoom', 'read_page', 'find', 'get_page_text'];
const others = ['navigate', 'type', 'key', 'hold_key', 'wait', 'form_input'];
const members = [...tabMembers, ...optInMembers, ...clicks, ...pointing, ...reading, ...others];

const config = z.strictObject({ enabled: z.boolean().nullish(), defer_loading: z.boolean().nullish() });
export const browserConfigs = z.partialRecord(z.enum(members), config.nullable()).nullish();

const field = z
  .string()
  .refine((text) => Array.from(text).length <= 4096, 'is over 4096 characters')
  .refine((text) => !/[\p{Cc}\u2028\u2029\p{Bidi_Control}]/u.test(text), 'holds a control character');
const id = field.min(1);
const download = { download_id: id, url: field };
const change = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('tab_opened'), tab_id: id }),
  z.strictObject({ type: z.literal('download_started'), ...download }),
  z.strictObject({
    type: z.literal('download_completed'),
    ...download,
    path: field.nullish(),
    size_bytes: z.int().min(0).nullish(),
  }),
  z.strictObject({ type: z.literal('download_failed'), ...download, error: field.nullish() }),
]);
export const browserState = z.strictObject({
  type: z.literal('browser_state'),
  tabs: z
    .array(z.strictObject({ tab_id: id, title: field, url: field, active: z.boolean().optional() }))
    .max(100, 'holds over 100 tabs'),
  state_changes: z.array(change).min(1, 'must be left out when empty').max(200, 'holds over 200 changes').nullish(),
});

type State = z.infer<typeof browserState>;
type Configs = z.infer<typeof browserConfigs>;

/** The members that the model is offered. */
export function enabledMembers(configs: Configs): string[] {
  const enabled = members.filter((name) => configs?.[name]?.enabled ?? !optInMembers.includes(name));
  demand(enabled.length > 0, 'At least one member must be enabled.');
  const deferred = new Set(enabled.map((name) => configs?.[name]?.defer_loading ?? false));
  demand(deferred.size === 1, 'defer_loading must be the same on every enabled member.');
  return enabled;
}

const isUnique = (ids: string[]): boolean => new Set(ids).size === ids.length;
const isState = (block: { type: string }): block is State => block.type === 'browser_state';

/** Checks any call's result, and gives the state that it reports. */
export function browserStateIn(
  call: { name: string; toolset_name?: string | null },
  { content, is_error }: { content: { type: string }[]; is_error?: boolean },
): SeenBrowser | undefined {
  const [state, ...more] = content.filter(isState);
  const isBrowser = call.toolset_name === 'browser';
  demand(!state || isBrowser, 'browser_state may only answer a member of the browser toolset.');
  demand(!state || !is_error, 'browser_state is not allowed on an is_error result.');
  demand(more.length === 0, 'A result may hold at most one browser_state.');
  if (isBrowser && !is_error && tabMembers.includes(call.name))
    demand(state && content.length === 1, `The result of ${call.name} must be one browser_state alone.`);
  if (!state) return undefined;

  const { tabs } = state;
  const changes = state.state_changes ?? [];
  const ids = tabs.map(({ tab_id }) => tab_id);
  const active = tabs.filter((tab) => tab.active);
  const opened = changes.flatMap((each) => (each.type === 'tab_opened' ? [each.tab_id] : []));
  demand(tabs.length === 0 || active.length === 1, 'Exactly one tab must be active.');
  demand(isUnique(ids) && isUnique(opened), 'A tab_id is repeated.');
  demand(
    isUnique(changes.flatMap((each) => ('download_id' in each ? [each.download_id] : []))),
    'A download_id is repeated.',
  );
  demand(
    opened.every((each) => ids.includes(each)),
    'A tab_opened names a tab that is not in tabs.',
  );
  demand(
    call.name !== 'new_tab' || (opened.length === 1 && opened[0] === active[0]?.tab_id),
    'new_tab needs exactly one tab_opened, for the active tab.',
  );
  return { tabs, changes };
}
