// Claude's browser toolset: its declaration, and the block that tells the tabs after each of its calls.
import type Anthropic from '@anthropic-ai/sdk';
import { shorten } from '../../../base/text.ts';
import type { BrowserChange, BrowserReport } from '../../../protocol/browser.ts';
import type { ToolSpec } from '../../provider.ts';

/** The API offers these only when they are asked for. */
const optInMembers = ['file_upload', 'javascript_exec', 'read_console', 'read_network'];
const limits = { fieldCharacters: 4096, changes: 200 };

/** The API writes their results itself, from the block, and takes nothing else in them. */
export const tabMembers = new Set(['new_tab', 'list_tabs', 'switch_tab', 'close_tab']);

export function declareBrowser(tools: ToolSpec[]): Anthropic.Beta.BetaToolUnion {
  const enabled = optInMembers.filter((name) => tools.some(({ browserMember }) => browserMember === name));
  return {
    type: 'browser_toolset_20260801',
    configs: Object.fromEntries(enabled.map((name) => [name, { enabled: true }])),
  };
}

const field = (text: string): string =>
  shorten(text.replaceAll(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ').trim(), limits.fieldCharacters / 2);

function changeOf(change: BrowserChange): Anthropic.BrowserStateChange {
  if (change.type === 'tab_opened') return { type: change.type, tab_id: change.tab };
  const download = { download_id: change.id, url: field(change.url) };
  if (change.type === 'download_started') return { type: change.type, ...download };
  if (change.type === 'download_failed') return { type: change.type, ...download, error: field(change.error) };
  // A path that had to be changed would name another file.
  const path = field(change.path) === change.path ? { path: change.path } : {};
  return { type: change.type, ...download, ...path, size_bytes: change.bytes };
}

/** It has each download once, and no tab that has closed again. After `new_tab`, only that tab has opened. */
export function stateBlock(member: string, { tabs, changes }: BrowserReport): Anthropic.BrowserStateBlockParam {
  const mayHaveOpened = tabs.filter(({ active }) => active || member !== 'new_tab').map(({ id }) => id);
  const kept = changes.filter((change) =>
    change.type === 'tab_opened'
      ? mayHaveOpened.includes(change.tab)
      : changes.findLast((other) => 'id' in other && other.id === change.id) === change,
  );
  return {
    type: 'browser_state',
    tabs: tabs.map(({ id, title, url, active }) => ({
      tab_id: id,
      title: field(title),
      url: field(url),
      ...(active && { active }),
    })),
    ...(kept.length > 0 && { state_changes: kept.slice(-limits.changes).map(changeOf) }),
  };
}
